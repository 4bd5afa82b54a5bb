"""Cases and controls counted along a sorted scale. Every rank statistic comes from this."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from woelib.checks import Floats, Values, plain
from woelib.values import Flags

Indices: TypeAlias = NDArray[np.intp]
COARSE_BINS = 2048


def run_starts(ordered: Floats, tolerance: float = 0.0) -> Indices:
    """Where each run of tied values begins."""
    return np.flatnonzero(np.concatenate(([True], ordered[1:] > ordered[:-1] + tolerance)))


@dataclass(frozen=True, eq=False, repr=False)
class Tally:
    """Ascending values, with the number (or the mass) of cases and of controls at each."""

    values: Floats
    cases: Floats
    controls: Floats

    @classmethod
    def of(cls, values: Floats, is_case: Flags) -> Self:
        """Count rows at each distinct value. Two plain sorts are quicker than one argsort."""
        ordered = np.sort(values)
        starts = run_starts(ordered)
        distinct = ordered[starts]
        places = np.searchsorted(distinct, np.sort(values[is_case]))
        cases = np.bincount(places, minlength=len(distinct)).astype(float)
        return cls(distinct, cases, np.diff(starts, append=len(ordered)) - cases)

    @cached_property
    def totals(self) -> Floats:
        return self.cases + self.controls

    @cached_property
    def sizes(self) -> tuple[float, float]:
        """The totals of cases and of controls."""
        return float(self.cases.sum()), float(self.controls.sum())

    def merged(self, starts: Indices) -> Self:
        """Merge the entries of each run, at the run's first value."""
        if len(starts) == len(self.values):
            return self
        cases, controls = (np.add.reduceat(n, starts) for n in (self.cases, self.controls))
        return replace(self, values=self.values[starts], cases=cases, controls=controls)

    def coarse_starts(self) -> Indices:
        """Runs that are narrow both in value and in normal score, to stand in for their rows."""
        size = len(self.values)
        if size <= 2 * COARSE_BINS:
            return np.arange(size)
        edges = np.linspace(self.values[0] / 2, self.values[-1] / 2, COARSE_BINS, endpoint=False)
        by_rank = ((size - 1) * ndtr(np.linspace(-5, 5, COARSE_BINS))).astype(np.intp)
        starts = np.union1d(by_rank, np.searchsorted(self.values, 2 * edges))
        # Tied values stay together.
        return np.unique(np.searchsorted(self.values, self.values[np.append(starts, 0)]))

    def coarse(self, starts: Indices) -> Self:
        """Merge the entries of each run, at the mean of its rows."""
        merged = self.merged(starts)
        sums = np.add.reduceat(self.values * self.totals, starts)
        return self if merged is self else replace(merged, values=sums / merged.totals)

    def below(self, threshold: ArrayLike) -> tuple[Values, Values]:
        """How many cases, and how many controls, lie at or below each threshold."""
        ends = np.searchsorted(self.values, threshold, side="right")
        cuts, where = np.unique(np.append(ends, 0), return_inverse=True)

        def count(n: Floats) -> Values:
            pieces = np.split(n[: cuts[-1]], cuts[:-1])
            running = np.cumsum([piece.sum() for piece in pieces])
            return plain(running[where[:-1]].reshape(np.shape(ends)))

        return count(self.cases), count(self.controls)

    def shares_below(self, threshold: ArrayLike) -> tuple[Values, Values]:
        """The shares of cases, and of controls, at or below each threshold."""
        cases, controls = (
            plain(np.minimum(n / size, 1))
            for n, size in zip(self.below(threshold), self.sizes, strict=True)
        )
        return cases, controls

    def placements(self) -> tuple[Floats, Floats]:
        """At each value, the share of controls below it and of cases above it; ties count half."""
        below = (np.cumsum(self.controls) - self.controls / 2) / self.sizes[1]
        return below, 1 - (np.cumsum(self.cases) - self.cases / 2) / self.sizes[0]

    @cached_property
    def c(self) -> float:
        """The C-statistic: the chance that a case outranks a control, ties counting half."""
        wins = self.cases @ np.cumsum(self.controls) - self.cases @ self.controls / 2
        return min(float(wins) / (self.sizes[0] * self.sizes[1]), 1.0)

    def c_variance(self) -> float:
        """The variance of C, by DeLong, DeLong and Clarke-Pearson (1988)."""
        classes = zip((self.cases, self.controls), self.placements(), self.sizes, strict=True)
        return float(sum(at @ (place - self.c) ** 2 / (n * (n - 1)) for at, place, n in classes))

    def sensitivity(self, false_positive_rate: ArrayLike) -> Values:
        """The height of the ROC curve at each false positive rate."""
        true, false = (
            np.append(0, np.cumsum(n[::-1]) / size)
            for n, size in zip((self.cases, self.controls), self.sizes, strict=True)
        )
        return plain(np.interp(np.asarray(false_positive_rate, dtype=float), false, true))

    def entry_of(self, rows: Floats) -> Indices:
        """The entry that holds each of the rows that were counted."""
        entries = np.empty(len(rows), dtype=np.intp)
        entries[np.argsort(rows)] = np.repeat(np.arange(len(self.values)), self.totals.astype(int))
        return entries
