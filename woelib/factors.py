"""The weight of evidence of each level of a risk factor, taken one factor at a time."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from woelib.bayes import weight
from woelib.intervals import koopman
from woelib.levels import Bins, Levels, learn


@dataclass(frozen=True, eq=False, repr=False)
class FactorWeights:
    """`table` has each level's cases, controls and weight in bits.

    `weight` is an `Estimate` with Koopman's interval, and is infinite for an empty cell.
    `smoothed` adds half a row to every cell, so it is finite and can be summed.
    """

    table: pd.DataFrame
    levels: Levels

    def of(self, rows: pd.DataFrame) -> pd.DataFrame:
        """The smoothed weights of new rows, in bits, with a column per factor."""
        found = self.table["smoothed"].to_numpy()[self.levels.locate(rows)]
        return pd.DataFrame(found.T, rows.index, self.levels.factors)

    def __repr__(self) -> str:
        return self.table.astype({"weight": str}).round(2).to_string()


def factor_weights(
    table: pd.DataFrame,
    outcome: str,
    factors: Sequence[str],
    *,
    bins: Bins | None = None,
    case: object = None,
) -> FactorWeights:
    """The weight log₂ Pr(level | case) / Pr(level | control) of every level of each factor.

    The arguments are those of `risk_points`.

    >>> fields = pd.DataFrame({"sick": [1, 1, 1, 1, 0, 0, 0, 0], "rain": list("wwwdwddd")})
    >>> round(factor_weights(fields, "sick", ["rain"]).table.loc[("rain", "w"), "weight"].value, 2)
    1.58
    """
    levels, _, is_case = learn(table, outcome, factors, bins, case)
    n1, n0 = int(is_case.sum()), int((~is_case).sum())
    padded = levels.table + 0.5
    shares = padded / padded.groupby("factor").transform("sum")
    weights = [koopman(a, n1, b, n0).map(weight) for a, b in levels.table.to_numpy().tolist()]
    found = levels.table.assign(
        weight=pd.Series(weights, levels.table.index),
        smoothed=weight(shares["cases"] / shares["controls"]),
    )
    return FactorWeights(found, levels)
