"""The default estimator of Λ. It is this project's own; `docs/estimators.md` sets it out."""

from dataclasses import replace
from math import log, sqrt
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri

from woelib.checks import Floats
from woelib.evaluation.distribution import WeightDistribution
from woelib.evaluation.influence import Influence
from woelib.evaluation.recalibration import Recalibration
from woelib.evaluation.sample import Line, Sample
from woelib.evaluation.tally import Tally
from woelib.intervals import Z95, Estimate
from woelib.logistic import chances

# The other form of the predictor must win by this much log-likelihood.
FORM_MARGIN = 2
FEWEST_FOR_INTERVAL = 10
COLLAPSED = 1.2


def rank_scores(sample: Sample) -> Floats:
    """Where each rank would fall if the predictor were Gaussian in both classes, with this C."""
    ranked = sample.ranked
    n1, n0 = ranked.sizes
    gap = sqrt(2) * ndtri((ranked.c * n1 * n0 + 0.5) / (n1 * n0 + 1))
    grid = np.linspace(-1, 1, 2001) * (6 + abs(gap))
    cumulative = n1 * ndtr(grid - gap) + n0 * ndtr(grid)
    scores = np.interp(np.cumsum(ranked.totals) - ranked.totals / 2, cumulative, grid)
    return np.repeat(scores, np.diff(sample.ties, append=len(sample.x)))


def _solve(sample: Sample, line: Line) -> tuple[WeightDistribution, Influence]:
    """Shift the prior by c to this sample's π, and give W the masses q/π and (1 − q)/(1 − π)."""
    cases, controls = chances(sample.offset + line.fitted)
    cases *= sample.entries.totals
    controls *= sample.entries.totals
    prior_odds = np.exp(sample.offset)
    # Equal sums is a quadratic in exp(c), since 1/π = 1 + exp(−c) / prior odds.
    a, b = np.sum(controls * prior_odds), controls.sum() - cases.sum()
    c = np.sum(cases / prior_odds)
    root = sqrt(b * b + 4 * a * c)
    factor = 2 * c / (b + root) if b > 0 else (root - b) / (2 * a)
    prior_odds *= factor
    cases += cases / prior_odds
    controls += controls * prior_odds
    del prior_odds
    total, weights = cases.sum(), line.fitted - log(factor)
    cases /= total
    controls /= total
    distribution = WeightDistribution(weights, cases, controls).merged(sample.ties)
    n1, n0 = sample.entries.sizes
    expected = distribution.expected_weights(n1 / (n1 + n0))
    return distribution, Influence(sample, line.standard, weights, log(factor), expected)


def _interval(value: float, se: float) -> Estimate:
    """An interval that is symmetric in √Λ, whose sampling distribution is nearly Gaussian."""
    half = Z95 * se / (2 * sqrt(value)) if value else 0.0
    return Estimate(value, max(sqrt(value) - half, 0) ** 2, (sqrt(value) + half) ** 2)


def _no_evidence(sample: Sample, upper: tuple[float, ...], **known: Any) -> Recalibration:
    n1, n0 = sample.entries.sizes
    null = sample.intercept_only(sample.offset, sample.null_intercept)
    return Recalibration(
        distribution=WeightDistribution.uninformative(),
        observed=Tally(np.zeros(1), np.array([n1]), np.array([n0])),
        expected=tuple(Estimate(0.0, 0.0, high) for high in upper),
        log_likelihood=null.log_likelihood,
        **known,
    )


def estimate(sample: Sample, *, is_score: bool, constant: bool) -> Recalibration:
    if constant:
        note = "The predictor adds nothing to the prior: it is constant, so every weight is 0."
        result = _no_evidence(sample, (0.0, 0.0, 0.0), form="constant", notes=(note,))
    else:
        result = _fitted(sample, is_score)
    if min(sample.entries.sizes) < FEWEST_FOR_INTERVAL:
        result = result.without_interval(
            f"Λ has no interval: with fewer than {FEWEST_FOR_INTERVAL} cases or controls, it "
            "would miss the truth too often."
        )
    return result


def _fitted(sample: Sample, is_score: bool) -> Recalibration:
    ranked, (n1, n0) = sample.ranked, sample.entries.sizes
    last_control = len(ranked.values) - 1 - np.argmax(ranked.controls[::-1] > 0)
    separated = bool(np.argmax(ranked.cases > 0) > last_control)

    # The choice of form and the standard errors need few digits, so they use the condensed sample.
    small = sample.condensed()
    linear, ranks = (small.line(x, firth=True) for x in (small.x, rank_scores(small)))
    gain = ranks.log_likelihood - linear.log_likelihood
    use_ranks = separated or (gain >= -FORM_MARGIN if is_score else gain > FORM_MARGIN)
    line = ranks if use_ranks else linear
    distribution, influence = _solve(small, line)
    errors, modelled = influence.standard_errors(), influence.standard_errors(fitted=True)
    # The sandwich collapses when almost no row contradicts the fit, as with an empty cell.
    added = 0.0
    if modelled[0] > COLLAPSED * errors[0]:
        errors, added = modelled, modelled[0] ** 2 - errors[0] ** 2
    if small is not sample:
        line = sample.line(rank_scores(sample) if use_ranks else sample.x, firth=True, near=line)
        distribution, influence = _solve(sample, line)
        linear = linear if use_ranks else line

    expected, shift = influence.expected, influence.shift
    known: dict[str, Any] = {"form": "ranks" if use_ranks else "linear", "shift": shift}
    if not is_score:
        known |= {"line": (linear.intercept - shift, linear.slope, linear.log_likelihood)}

    against = (
        "Higher predictions do not go with cases in these rows, so every weight is taken as 0."
    )
    if expected[0] < 1e-12:
        upper = Z95**2 * (n1 + n0) / (2 * n1 * n0)
        return _no_evidence(sample, (upper,) * 3, notes=(against,), **known)
    known |= {"influence": influence, "standard_error": errors[0], "added_variance": added}
    if line.slope <= 0:
        uppers = tuple(
            (Z95 * se) ** 2 / (4 * max(x, 1e-12)) for x, se in zip(expected, errors, strict=True)
        )
        return _no_evidence(sample, uppers, notes=(against,), **known)
    result = Recalibration(
        distribution=distribution,
        observed=replace(ranked, values=distribution.values),
        expected=tuple(map(_interval, expected, errors)),
        log_likelihood=line.log_likelihood,
        **known,
    )
    if separated:
        return result.without_interval(
            "Every case exceeds every control, so the data set no upper limit on Λ, "
            "and it has no interval."
        )
    return result
