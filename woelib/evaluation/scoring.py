"""Scores of the probabilities as they were given, before any recalibration."""

from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from woelib.evaluation.recalibration import Recalibration
from woelib.evaluation.rows import Rows
from woelib.evaluation.sample import Sample
from woelib.logistic import log_likelihood
from woelib.text import fixed, percent
from woelib.units import BIT

# Predictions are called badly calibrated when a line beats them by more than chance (χ² on two
# degrees of freedom, p < 0.01) and also differs from them by enough to matter.
CHI_SQUARED = 9.21
SLOPES = (0.8, 1.25)
MAX_INTERCEPT = 0.25
MAX_SHIFT = 0.4


@dataclass(frozen=True)
class Scores:
    crude_lambda_bits: float
    log_likelihood: float
    cllr: float
    min_cllr: float


def score(sample: Sample) -> Scores:
    from scipy.optimize import isotonic_regression

    entries, ranked, (n1, n0) = sample.entries, sample.ranked, sample.entries.sizes
    x, cases = entries.values, entries.cases / n1
    balanced = cases + entries.controls / n0
    best = isotonic_regression(ranked.cases / ranked.totals, weights=ranked.totals)
    steps = ranked.merged(best.blocks[:-1])
    m1, m0 = steps.cases / n1, steps.controls / n0
    return Scores(
        crude_lambda_bits=float(cases @ x - entries.controls @ x / n0) / (2 * BIT),
        log_likelihood=log_likelihood(x + sample.offset, entries.cases, entries.totals),
        cllr=-log_likelihood(x, cases, balanced) / (2 * BIT),
        min_cllr=abs(np.sum(xlogy(m1, m1 / (m1 + m0)) + xlogy(m0, m0 / (m1 + m0)))) / (2 * BIT),
    )


def badly_calibrated(sample: Sample, fit: Recalibration) -> bool:
    if fit.line is None:
        return False
    intercept, slope, fitted = fit.line
    if SLOPES[0] <= slope <= SLOPES[1] and abs(intercept) <= MAX_INTERCEPT:
        return False
    entries = sample.entries
    given = entries.values + (sample.offset + fit.shift)
    return 2 * (fitted - log_likelihood(given, entries.cases, entries.totals)) > CHI_SQUARED


def notes(rows: Rows, sample: Sample, fit: Recalibration) -> list[str]:
    found = []
    p = rows.predictor
    if certain := np.count_nonzero(p == 0) + np.count_nonzero(p == 1):
        wrong = np.count_nonzero(p == ~rows.is_case)
        found.append(
            f"Probabilities of exactly 0 or 1: {certain:,}, of which {wrong:,} wrong. "
            "Each was moved halfway to the nearest other value, or to ½, before any scoring."
        )
    if abs(fit.shift) > MAX_SHIFT:
        found.append(
            f"The prior averages {percent(float(np.mean(rows.prior)))}, but {percent(rows.share)} "
            "of these rows are cases, so they are treated as a case-control sample: the risks as "
            "given do not apply to them. The prior is the risk that the model started from; "
            "for the risk where the test will be used, give the prevalence."
        )
    if fit.line and badly_calibrated(sample, fit):
        found.append(
            f"The predictions as given are badly calibrated: slope {fixed(fit.line[1])} and "
            f"intercept {fixed(fit.line[0])}, where 1 and 0 are ideal. Λ is that of the "
            "recalibrated predictor; do not use the risks as they stand."
        )
    return found
