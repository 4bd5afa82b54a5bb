"""The estimator of Λ that wevid 0.6.2 publishes, written from its mathematics."""

from dataclasses import dataclass, replace
from math import log

import numpy as np
from scipy.special import logit, softmax

from woelib.checks import Floats
from woelib.errors import InputError
from woelib.evaluation import kernel, mixture
from woelib.evaluation.distribution import WeightDistribution
from woelib.evaluation.recalibration import Recalibration
from woelib.evaluation.rows import Rows
from woelib.evaluation.sample import Sample, safe_logit
from woelib.evaluation.tally import Tally
from woelib.intervals import Estimate

STEP = 0.01
GRID: Floats = np.arange(-2500, 2501) * STEP
MAX_PRIOR_MISMATCH = 1.5


@dataclass(frozen=True, eq=False)
class Steps:
    """What each step of the published estimator found. Pairs are (cases, controls), in nats."""

    bic_one: tuple[float, float]
    bic_two: tuple[float, float]
    # The mixture that splits all the weights in two, if two components were chosen.
    pooled: mixture.Mixture | None
    # The number of rows and the bandwidth of each component.
    kernels: tuple[list[tuple[int, float]], ...]
    # The kernel densities on `GRID`, before they are made consistent.
    crude: tuple[Floats, ...]
    theta: float

    @property
    def bic_gain(self) -> float:
        return sum(self.bic_two) - sum(self.bic_one)

    @property
    def components(self) -> int:
        return 1 if self.pooled is None else 2


def _undefined(reason: str) -> InputError:
    return InputError(
        f"The wevid method is undefined here: {reason}. Use the default method, firth."
    )


def _crude_density(
    weights: Floats, counts: Floats, pooled: mixture.Mixture | None
) -> tuple[Floats, list[tuple[int, float]]]:
    parts = [counts]
    if pooled is not None:
        upper = pooled.joint(weights).argmax(axis=0)
        split = [counts * (1 - upper), counts * upper]
        parts = split if min(part.sum() for part in split) >= 2 else parts
    density, kernels = np.zeros_like(GRID), []
    for part in parts:
        bandwidth = kernel.sheather_jones(weights, part)
        if bandwidth is None:
            raise _undefined("there are too few distinct predictions for a bandwidth")
        density += kernel.smooth(weights, part, GRID, bandwidth)
        kernels.append((int(part.sum()), bandwidth))
    if not density.any():
        raise _undefined("the weights lie beyond its grid of ±25 nats")
    return density / counts.sum(), kernels


def _consistent(
    crude: tuple[Floats, ...], n1: float, n0: float
) -> tuple[WeightDistribution, float]:
    """Tilt the crude densities until their blend gives a pair with m₁ = exp(W) m₀."""
    from scipy.optimize import brentq

    f1, f0 = crude
    far1, far0 = ((GRID - f @ GRID / f.sum()) ** 2 for f in crude)
    up = np.exp(GRID / 2)

    def blend(theta: float) -> Floats:
        tilted = n0 * f0 * softmax(-theta * far0) + n1 * f1 * softmax(theta * far1)
        return np.asarray(tilted / (n0 / up + n1 * up))

    def imbalance(theta: float) -> float:
        g = blend(theta)
        return log(g @ up) - log(g @ (1 / up))

    at_zero, near = imbalance(0), 0.0
    for far in np.geomspace(1e-4, 0.5, 40):
        roots = [
            brentq(imbalance, side * near, side * far, xtol=1e-15)
            for side in (-1, 1)
            if imbalance(side * far) * at_zero <= 0
        ]
        if roots:
            theta = min(roots, key=abs)
            g = blend(theta)
            return WeightDistribution(GRID, g * up / (g @ up), g / up / (g @ (1 / up)), STEP), theta
        near = far
    raise _undefined("no tilt makes the two densities consistent")


def estimate(rows: Rows, predictions: Tally, sample: Sample) -> Recalibration:
    n1, n0 = predictions.sizes
    if abs(logit(np.mean(rows.prior)) - log(n1 / n0)) > log(MAX_PRIOR_MISMATCH):
        raise _undefined(
            f"the prior ({np.mean(rows.prior):.3g}) is far from the share of cases "
            f"({rows.share:.3g})"
        )
    log_odds = replace(predictions, values=safe_logit(predictions.values))
    if log_odds.values[-1] - log_odds.values[0] < 1e-9:
        raise _undefined("the predictions are constant")
    cases, controls = log_odds.values[log_odds.cases > 0], log_odds.values[log_odds.controls > 0]
    if cases[0] >= controls[-1] or controls[0] >= cases[-1]:
        raise _undefined("the predictions separate cases from controls")

    whole = Sample(log_odds, 0.0)
    small = whole.condensed()
    line = whole.line(log_odds.values, firth=False, near=small.line(small.x, firth=False))
    raw = sample.entries
    weights = line.intercept + line.slope * (raw.values + sample.offset) - sample.offset
    if sample.order is None and line.slope > 0:
        observed = replace(raw, values=weights)
    else:
        order = np.argsort(weights)
        observed = Tally(weights[order], raw.cases[order], raw.controls[order])
    binned = observed.coarse(observed.coarse_starts())
    w, classes = binned.values, (binned.cases, binned.controls)

    one, two = (
        (mixture.fit(w, classes[0], k).bic, mixture.fit(w, classes[1], k).bic) for k in (1, 2)
    )
    pooled = None
    if sum(two) > sum(one):
        fits = (mixture.fit(w, binned.totals, 2, common=common) for common in (True, False))
        pooled = max(fits, key=lambda fit: fit.bic)
        if pooled.bic == -np.inf:
            raise _undefined("there are too few distinct predictions for a mixture")
    crude, kernels = zip(*(_crude_density(w, counts, pooled) for counts in classes), strict=True)
    distribution, theta = _consistent(crude, n1, n0)
    notes = ["The wevid method gives no interval for Λ."]
    if beyond := binned.totals[np.abs(w) > GRID[-1]].sum():
        notes.append(f"{beyond:,.0f} rows lie beyond its grid of ±25 nats, and do not count in Λ.")
    return Recalibration(
        distribution=distribution,
        observed=observed,
        expected=tuple(map(Estimate, distribution.expected_weights(rows.share))),
        log_likelihood=line.log_likelihood,
        form="linear",
        line=(line.intercept, line.slope, line.log_likelihood),
        steps=Steps(one, two, pooled, kernels, crude, theta),
        notes=tuple(notes),
    )
