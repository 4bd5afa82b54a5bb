"""A result's curves, each on a fixed grid or in groups, so that none gives away a row."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from woelib.checks import Floats
from woelib.decisions import net_benefit, weight_threshold
from woelib.evaluation import kernel, wevid
from woelib.evaluation.mixture import quantile
from woelib.evaluation.result import Evaluation
from woelib.evaluation.scoring import MAX_SHIFT
from woelib.intervals import Estimate, wilson
from woelib.units import BIT

POINTS = 321
MAX_STEMS = 12
SMALLEST_GROUP = 10


@dataclass(frozen=True)
class Densities:
    """Heights at weights in bits, as (cases, controls). `stems` are shares, not densities."""

    bits: Floats
    model: tuple[Floats, ...]
    crude: tuple[Floats, ...]
    stems: bool = False


def weight_grid(result: Evaluation) -> Floats:
    """Weights in bits, between whole numbers that take in nearly all of both classes."""
    model = result.distribution
    ends = np.searchsorted(np.cumsum(model.totals) / 2, [0.002, 0.998])
    low, high = model.values[ends] / BIT
    return np.linspace(np.floor(min(low, 0) - 1), np.ceil(max(high, 0) + 1), POINTS)


def densities(result: Evaluation) -> Densities:
    model, observed, steps = result.distribution, result.fit.observed, result.fit.steps
    bits = weight_grid(result)
    if steps is not None:
        # The mean over each cell, so that a narrow spike keeps its area.
        cell = bits[1] - bits[0]
        edges = np.append(bits - cell / 2, bits[-1] + cell / 2) * BIT - wevid.STEP / 2
        masses = (model.cases, model.controls, *(density * wevid.STEP for density in steps.crude))
        f = [np.diff(np.interp(edges, wevid.GRID, np.cumsum(m))) / cell for m in masses]
        return Densities(bits, (f[0], f[1]), (f[2], f[3]))
    n1, n0 = observed.sizes
    shares = observed.cases / n1, observed.controls / n0
    if len(model.values) <= min(MAX_STEMS, (n1 + n0) / 4):
        return Densities(model.values / BIT, (model.cases, model.controls), shares, stems=True)

    # Smoothing the geometric mean of the two masses keeps the ratio of the curves at exp(W).
    within = sum(kernel.spread(observed.values, n)[0] for n in (observed.cases, observed.controls))
    w = bits * BIT
    width = min(max(0.45 * within * min(n1, n0) ** -0.2, 0.1), 1) + w[1] - w[0]
    middle = kernel.smooth(model.values, np.sqrt(model.cases * model.controls), w, width)
    middle *= BIT * np.exp(-(width**2) / 8)
    crude = tuple(kernel.smooth(observed.values, share, w, width) * BIT for share in shares)
    return Densities(bits, (middle * np.exp(w / 2), middle * np.exp(-w / 2)), crude)


def calibrated_risk(result: Evaluation) -> str:
    """In words, the risk that `calibration` checks."""
    if result.rows.is_score:
        return "the risk fitted to the score"
    moved = abs(result.fit.shift) > MAX_SHIFT
    return "the predicted risk" + (", moved to this sample's share of cases" if moved else "")


def calibration(result: Evaluation) -> list[tuple[float, Estimate]]:
    """The mean predicted risk and the observed share of cases, in up to ten groups of rows.

    A score has only its recalibrated risks. A case-control sample's risks are moved to its share.
    """
    sample, fit = result.sample, result.fit
    tally, log_odds = sample.entries, sample.x + sample.offset
    if result.rows.is_score:
        tally, log_odds = fit.observed, fit.observed.values + logit(result.rows.share)
    elif abs(fit.shift) > MAX_SHIFT:
        log_odds = log_odds + fit.shift
    order = np.argsort(log_odds, kind="stable")
    n = result.cases + result.controls
    groups = min(10, max(1, n // (2 * SMALLEST_GROUP)))
    edges = quantile(log_odds[order], tally.totals[order], list(np.arange(1, groups) / groups))
    group = np.searchsorted(edges, log_odds)
    sums = np.array(
        [np.bincount(group, a) for a in (tally.totals, tally.cases, tally.totals * expit(log_odds))]
    )
    # Ties can leave a group too small to show; it joins the next.
    merged = [np.zeros(3)]
    for column, left in zip(sums.T, np.cumsum(sums[0][::-1])[::-1], strict=True):
        if merged[-1][0] >= SMALLEST_GROUP and left >= SMALLEST_GROUP:
            merged.append(np.zeros(3))
        merged[-1] += column
    return [(risk / size, wilson(round(cases), round(size))) for size, cases, risk in merged]


def decision_curve(result: Evaluation, risks: Floats) -> Floats:
    """The net benefit of treating above each risk threshold, after recalibration."""
    cuts = weight_threshold(risks, result.prevalence, "nats")
    cases, controls = result.distribution.shares_below(cuts)
    return np.asarray(net_benefit(1 - cases, controls, result.prevalence, risks))
