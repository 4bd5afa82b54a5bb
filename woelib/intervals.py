"""95% confidence intervals for proportions and their ratios."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, inf, isfinite, log, nan, sqrt

from woelib.text import significant

Z95 = 1.959963984540054


def finite(value: float | None) -> float | None:
    """A value for strict JSON: None where it is absent or unbounded."""
    return float(value) if value is not None and isfinite(value) else None


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% confidence interval; `low` and `high` are None where there is none.

    >>> f"{Estimate(2.193, 1.569, 2.922):.2f}"
    '2.19 (1.57 to 2.92)'
    """

    value: float
    low: float | None = None
    high: float | None = None

    def __format__(self, spec: str) -> str:
        def show(x: float) -> str:
            return format(x, spec).replace("-", "−") if spec and isfinite(x) else significant(x)

        if self.low is None or self.high is None:
            return show(self.value)
        return f"{show(self.value)} ({show(self.low)} to {show(self.high)})"

    def __str__(self) -> str:
        return format(self)

    def map(self, function: Callable[[float], float]) -> "Estimate":
        """The estimate on another scale, given by a monotonic function."""
        if self.low is None or self.high is None:
            return Estimate(function(self.value))
        return Estimate(function(self.value), *sorted((function(self.low), function(self.high))))

    def to_dict(self) -> dict[str, float | None]:
        return {"value": finite(self.value), "low": finite(self.low), "high": finite(self.high)}


def wilson(hits: int, total: int) -> Estimate:
    """A proportion with Wilson's score interval."""
    centre = (hits + Z95**2 / 2) / (total + Z95**2)
    half = Z95 * sqrt(hits * (total - hits) / total + Z95**2 / 4) / (total + Z95**2)
    low, high = centre - half if hits else 0.0, centre + half if hits < total else 1.0
    return Estimate(hits / total, low, high)


def koopman(hits: int, total: int, other_hits: int, other_total: int) -> Estimate:
    """The ratio of two proportions with the score interval of Koopman (1984).

    With no hits in one group, the interval is one-sided.
    """
    from scipy.optimize import brentq

    if hits == other_hits == 0:
        return Estimate(nan, 0.0, inf)

    def excess(log_ratio: float) -> float:
        """Pearson's statistic at the best proportions in this ratio, less its critical value."""
        ratio = exp(log_ratio)
        a, c = ratio * (total + other_total), hits + other_hits
        b = ratio * (total + other_hits) + hits + other_total
        other = 2 * c / (b + sqrt(max(b * b - 4 * a * c, 0)))
        groups = ((hits, total, ratio * other), (other_hits, other_total, other))
        terms = ((x - n * p) ** 2 / (n * p * max(1 - p, 1e-15)) for x, n, p in groups)
        return sum(terms) - Z95**2

    value = (hits / total) / (other_hits / other_total) if other_hits else inf
    far = 60.0
    middle = min(log(value), far) if hits else -far
    low = exp(brentq(excess, -far, middle)) if hits else 0.0
    high = exp(brentq(excess, middle, far)) if other_hits else inf
    return Estimate(value, low, high)
