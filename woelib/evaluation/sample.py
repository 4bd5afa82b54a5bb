"""The rows in order of their raw weight, and the calibration lines fitted through them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import logit

from woelib import logistic
from woelib.checks import Floats
from woelib.evaluation.rows import Rows
from woelib.evaluation.tally import Indices, Tally, run_starts

# Raw weights closer than this differ only by the rounding of logit p − logit prior.
TIED = 1e-11
PRIOR_BINS = 32


def safe_logit(p: Floats) -> Floats:
    """Log odds, with 0 moved to half the smallest other value, and 1 likewise."""
    low, high = p.min(), p.max()
    if low == 0 or high == 1:
        inside = np.append(p[(p > 0) & (p < 1)], 0.5)
        low, high = inside.min() / 2, (1 + inside.max()) / 2
    p = np.clip(p, max(low, 1e-15), min(high, 1 - 1e-15))
    p /= 1 - p
    return np.log(p, out=p)


@dataclass(frozen=True, eq=False, repr=False)
class Line:
    """A fit of logit q = offset + intercept + slope × x."""

    intercept: float
    slope: float
    log_likelihood: float
    # Centred and scaled x, and intercept + slope × x, at each entry.
    standard: Floats
    fitted: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Raw weights x = logit p − logit prior (or scores), in order.

    With one prior, tied rows share an entry. With a prior per row, each row is an entry,
    and `order` says which.
    """

    entries: Tally
    offset: Floats | float
    order: Indices | None = None

    @classmethod
    def of(cls, rows: Rows, predictions: Tally) -> "Sample":
        if isinstance(rows.prior, np.ndarray):
            offset = np.log(rows.prior / (1 - rows.prior))
            x = safe_logit(rows.predictor) - offset
            order = np.argsort(x)
            cases = rows.is_case[order].astype(float)
            return cls(Tally(x[order], cases, 1 - cases), offset[order], order)
        shift = float(logit(rows.prior))
        if rows.is_score:
            return cls(predictions, shift)
        return cls(replace(predictions, values=safe_logit(predictions.values) - shift), shift)

    @property
    def x(self) -> Floats:
        return self.entries.values

    @cached_property
    def ties(self) -> Indices:
        """Where each run of equal raw weights begins."""
        return run_starts(self.x, TIED if np.ndim(self.offset) else 0.0)

    @cached_property
    def ranked(self) -> Tally:
        """One entry per distinct raw weight."""
        return self.entries.merged(self.ties)

    @property
    def null_intercept(self) -> float:
        """Roughly, the intercept of a fit with no slope."""
        return float(np.log(np.divide(*self.entries.sizes)) - np.mean(self.offset))

    def condensed(self) -> "Sample":
        """A few thousand narrow bins that stand in for a large sample; a small one is unchanged."""
        starts = self.entries.coarse_starts()
        if len(starts) == len(self.x):
            return self
        runs = self.entries.coarse(starts)
        if not isinstance(self.offset, np.ndarray):
            return Sample(runs, self.offset)
        edges = np.histogram_bin_edges(self.offset, PRIOR_BINS)
        cell = np.repeat(np.arange(len(starts)) * PRIOR_BINS, np.diff(starts, append=len(self.x)))
        position = (self.offset - edges[0]) * ((PRIOR_BINS - 0.5) / (edges[-1] - edges[0]))
        cell += position.astype(np.intp)
        totals = np.bincount(cell)
        used = np.flatnonzero(totals)
        cases, offset = (np.bincount(cell, a)[used] for a in (self.entries.cases, self.offset))
        cells = Tally(runs.values[used // PRIOR_BINS], cases, totals[used] - cases)
        return Sample(cells, offset / cells.totals)

    def intercept_only(self, offset: Floats | float, start: float) -> logistic.Fit:
        ones = np.broadcast_to(1.0, (1, len(self.entries.values)))
        cases, totals = self.entries.cases, self.entries.totals
        return logistic.fit(ones, cases, totals, offset, firth=False, start=np.array([start]))

    def line(self, x: Floats, *, firth: bool, near: Line | None = None) -> Line:
        """Regress the outcome on an ascending x. The intercept is always by maximum likelihood.

        A start `near` the answer, from the condensed sample, leaves one or two passes to make.
        """
        cases, totals = self.entries.cases, self.entries.totals
        n1, n0 = self.entries.sizes
        design = np.ones((2, len(x)))
        span = max(abs(x[0]), abs(x[-1]))  # Dividing first keeps the squares of huge scores finite.
        standard = np.divide(x, span, out=design[1])
        centre = totals @ standard / (n1 + n0)
        standard -= centre
        scale = np.sqrt(totals @ standard**2 / (n1 + n0))
        standard /= scale

        start = np.array([self.null_intercept, 0])
        if near is not None:
            start = np.array([near.intercept, 0]) + near.slope * span * np.array([centre, scale])
        result = logistic.fit(design, cases, totals, self.offset, firth=firth, start=start)
        intercept, slope = result.coefficients
        fitted = slope * standard
        if firth:
            result = self.intercept_only(self.offset + fitted, intercept)
            intercept = result.coefficients[0]
        fitted += intercept
        return Line(
            float(intercept - slope * centre / scale),
            float(slope / scale / span),
            result.log_likelihood,
            standard,
            fitted,
        )
