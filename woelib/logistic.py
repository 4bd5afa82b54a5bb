"""Logistic regression by Newton's method, with or without the penalty of Firth (1993)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from woelib.blocks import summed
from woelib.checks import Floats

MAX_STEPS = 200
TOLERANCE = 1e-9


@dataclass(frozen=True)
class Fit:
    coefficients: Floats
    covariance: Floats
    log_likelihood: float


def chances(log_odds: Floats) -> tuple[Floats, Floats]:
    """The probabilities q and 1 − q, each accurate when it is tiny, from one exponential."""
    q = np.exp(np.minimum(log_odds, 700))
    against = 1 / (1 + q)
    q *= against
    return q, against


def _log_likelihood(log_odds: Floats, against: Floats, cases: Floats, totals: Floats) -> Any:
    return cases @ log_odds - totals @ np.maximum(log_odds, -np.log(against))


def log_likelihood(log_odds: Floats, cases: Floats, totals: Floats) -> float:
    """Σ y log q + (1 − y) log(1 − q), over groups of `totals` rows that share their log odds."""

    def block(eta: Floats, hits: Floats, size: Floats) -> tuple[Any]:
        return (_log_likelihood(eta, chances(eta)[1], hits, size),)

    return float(summed(block, log_odds, cases, totals)[0])


def fit(
    design: Floats,
    cases: Floats,
    totals: Floats,
    offset: Floats | float = 0.0,
    *,
    firth: bool,
    start: Floats | None = None,
) -> Fit:
    """Fit logit q = offset + coefficients @ design.

    `design` has one row per coefficient, each on a scale near 1, and one column per group of
    `totals` observations. Firth's penalty, ½ log det of the information, keeps every coefficient
    finite even when the classes are separated.
    """

    def assess(beta: Floats) -> tuple[float, float, Floats, Floats]:
        """The objective, the log-likelihood, the objective's gradient and the covariance."""

        def block(x: Floats, hits: Floats, size: Floats, shift: Floats) -> tuple[Any, ...]:
            eta = beta.dot(x) + shift
            q, against = chances(eta)
            expected = size * q
            weighted = x * (expected * against)
            skewed = weighted * (against - q) if firth else weighted
            return (
                _log_likelihood(eta, against, hits, size),
                x @ (hits - expected),
                weighted @ x.T,
                np.array([(skewed * row) @ x.T for row in x]) if firth else 0,
            )

        value, score, information, its_gradient = summed(block, design, cases, totals, offset)
        sign, log_det = np.linalg.slogdet(information)
        if sign <= 0 or log_det < -500:
            return -np.inf, value, 0 * score, information
        covariance = np.linalg.inv(information)
        if firth:
            score = score + np.tensordot(its_gradient, covariance) / 2
        return value + firth * log_det / 2, value, score, covariance

    beta = np.zeros(len(design)) if start is None else start
    objective, value, score, covariance = assess(beta)
    step = covariance @ score
    for _ in range(MAX_STEPS):
        # A full step leaves an error of about its square, plus a part in proportion to the
        # penalty's share of the curvature. Stopping on that saves a pass over the data.
        size = np.abs(step).max()
        if size * (size + firth * np.trace(covariance)) < TOLERANCE:
            return Fit(beta + step, covariance, float(value + score @ step / 2))
        step = step * min(1, (5 + np.abs(beta).max()) / size)
        trial = assess(beta + step)
        # Asking for part of the promised gain stops the steps from swinging across the top.
        if trial[0] >= objective + score @ step / 4 - 1e-14 * abs(objective):
            beta = beta + step
            objective, value, score, covariance = trial
            step = covariance @ score
        else:
            step = step / 2
    return Fit(beta, covariance, float(value))
