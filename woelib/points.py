"""A table of whole-number risk points, from a logistic regression on risk factors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from woelib import bayes, logistic
from woelib.checks import Floats, Values, between, numbers
from woelib.errors import InputError
from woelib.levels import Bins, Levels, learn
from woelib.units import BIT

# A level with fewer cases, or fewer controls, than this rests on little data.
LITTLE_DATA = 5


@dataclass(frozen=True, eq=False, repr=False)
class RiskPoints:
    """`table` has each level's cases, controls, coefficient in `bits` and `points`.

    Each factor's safest level has 0 points. `little_data` marks a level with fewer than five
    cases or controls. `prior` is the share of cases in the rows that were fitted.
    """

    table: pd.DataFrame
    levels: Levels
    points_per_bit: float
    # The log odds, in bits, of a row with 0 points.
    base_bits: float
    prior: float
    rows_left_out: int

    def score(self, rows: pd.DataFrame, *, rounded: bool = True) -> Floats:
        """Each row's total points. A missing value or an unseen level is an error."""
        points = self.table["points"] if rounded else self.table["bits"] * self.points_per_bit
        return np.asarray(points.to_numpy()[self.levels.locate(rows)].sum(axis=0))

    def risk(self, points: ArrayLike, prior: ArrayLike | None = None) -> Values:
        """The risk at a total of points, where the fitted rows came from or under another prior."""
        log_odds = self.base_bits + numbers("points", points) / self.points_per_bit
        ratio = bayes.likelihood_ratio(log_odds - bayes.log_odds(self.prior))
        return bayes.update(self.prior if prior is None else prior, ratio)

    def __repr__(self) -> str:
        return self.table.round(2).to_string()


def risk_points(
    table: pd.DataFrame,
    outcome: str,
    factors: Sequence[str],
    *,
    bins: Bins | None = None,
    points_per_bit: float = 2,
    case: object = None,
) -> RiskPoints:
    """Fit a logistic regression, and round its coefficients to points that can be added by hand.

    - `outcome` and `factors` name columns of `table`. Rows that lack one are left out.
    - `bins` gives the cut points of each continuous factor, such as `{"age": [50, 60]}`.
    - `points_per_bit` sets the scale: that many points double the odds.
    - `case` is the outcome's label for a case, if that is not obvious.

    Firth's penalty keeps the points finite for a level with no cases or no controls.

    >>> fields = pd.DataFrame({"sick": [1, 1, 1, 1, 0, 0, 0, 0], "rain": list("wwwdwddd")})
    >>> risk_points(fields, "sick", ["rain"]).score(pd.DataFrame({"rain": ["d", "w"]}))
    array([0, 5])
    """
    scale = between("points_per_bit", points_per_bit, 0.01, 1000)
    levels, rows, is_case = learn(table, outcome, factors, bins, case)
    located = levels.locate(rows)
    group = pd.DataFrame(located.T).groupby(list(range(len(located)))).ngroup().to_numpy()
    cases, totals = np.bincount(group, is_case), np.bincount(group).astype(float)
    indicators = np.zeros((len(levels.table), len(totals)))
    indicators[located, group] = 1
    # Each factor's first level is its reference.
    free = levels.table.index.get_level_values("factor").duplicated()
    design = np.vstack([np.ones(len(totals)), indicators[free]])
    if np.linalg.matrix_rank(design @ design.T) < len(design):
        raise InputError(
            "One factor's levels can be told from the others', so their points cannot be "
            "separated. Leave a factor out, or merge rare levels."
        )
    intercept, *slopes = logistic.fit(design, cases, totals, firth=True).coefficients / BIT
    bits = pd.Series(0.0, levels.table.index)
    bits[free] = np.array(slopes)
    lowest = bits.groupby("factor").transform("min")
    found = levels.table.assign(
        bits=bits - lowest,
        points=((bits - lowest) * scale).round().astype(int),
        little_data=levels.table.min(axis=1) < LITTLE_DATA,
    )
    base = float(intercept + lowest[~free].sum())
    return RiskPoints(found, levels, scale, base, float(is_case.mean()), len(table) - len(rows))
