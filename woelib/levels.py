"""The levels of risk factors: nominal, ordinal, or continuous and cut into bands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from woelib import values
from woelib.checks import Floats, listed, numbers
from woelib.errors import InputError, unknown
from woelib.values import Column, Flags

MAX_LEVELS = 30
Bins = Mapping[str, Sequence[float]]


def _column(table: pd.DataFrame, name: str) -> Column:
    if name not in table:
        raise unknown("column", name, map(str, table.columns))
    if isinstance(table[name], pd.DataFrame):
        raise InputError(f"Several columns are named {name!r}. Rename all but one.")
    return table[name]


def _read(column: Column, cuts: Floats | None) -> tuple[Floats, list[str]]:
    """Each row's place in a list of the column's labels, in their natural order; −1 if missing."""
    if cuts is not None:
        x = values.to_numbers(column)
        between = [f"over {a:g} to {b:g}" for a, b in pairwise(cuts)]
        labels = [f"up to {cuts[0]:g}", *between, f"over {cuts[-1]:g}"]
        return np.where(np.isnan(x), -1, np.searchsorted(cuts, x)), labels
    codes, distinct = pd.factorize(column, sort=True)
    spelling: dict[str, str] = {}
    keys = [values.canonical(value) for value in distinct]
    for key, value in zip(keys, distinct, strict=True):
        if key not in values.MISSING:
            spelling.setdefault(key, key if isinstance(value, float) else str(value).strip())
    place = {key: at for at, key in enumerate(spelling)}
    return np.array([*(place.get(key, -1) for key in keys), -1])[codes], list(spelling.values())


@dataclass(frozen=True, eq=False, repr=False)
class Levels:
    """The levels seen in a table. `table` lists them in order, with their cases and controls."""

    table: pd.DataFrame
    cuts: dict[str, Floats]

    @property
    def factors(self) -> list[str]:
        return list(self.table.index.unique("factor"))

    def locate(self, rows: pd.DataFrame) -> Floats:
        """The position in `table` of each row's levels: one row per factor."""
        known = {(f, values.canonical(x)): at for at, (f, x) in enumerate(self.table.index)}
        found = []
        for factor in self.factors:
            column = _column(rows, factor)
            codes, labels = _read(column, self.cuts.get(factor))
            places = [known.get((factor, values.canonical(label)), -1) for label in labels]
            found.append(np.array([*places, -1])[codes])
            if (found[-1] < 0).any():
                seen = ", ".join(self.table.loc[factor].index)
                values.refuse(column, found[-1] < 0, f"is not a level seen in fitting: {seen}.")
        return np.array(found)


def learn(
    table: pd.DataFrame, outcome: str, factors: Any, bins: Bins | None, case: object
) -> tuple[Levels, pd.DataFrame, Flags]:
    """The levels of the complete rows, those rows, and which of them are cases."""
    names = listed(factors)
    if not names or len({outcome, *names}) <= len(names):
        raise InputError("Name at least one factor, each once, and not the outcome.")
    cuts = {name: np.unique(numbers(f"bins of {name}", at)) for name, at in (bins or {}).items()}
    for name, at in cuts.items():
        if name not in names or not len(at):
            raise InputError(f"bins must give cut points for a factor, but does not for {name!r}.")
    is_case, missing = values.to_outcomes(_column(table, outcome), case)
    read = {name: _read(_column(table, name), cuts.get(name)) for name in names}
    kept = ~missing & np.all([codes >= 0 for codes, _ in read.values()], axis=0)
    is_case = is_case[kept]
    if is_case.all() or not is_case.any():
        raise InputError("The rows that have every factor must hold both cases and controls.")
    counts = {}
    for name, (codes, labels) in read.items():
        if len(labels) > MAX_LEVELS:
            raise InputError(
                f"{name!r} has {len(labels):,} levels; the limit is {MAX_LEVELS}. Group them, "
                f"or give cut points for a continuous factor, as in bins={{{name!r}: [10, 20]}}."
            )
        both = {"cases": codes[kept][is_case], "controls": codes[kept][~is_case]}
        seen = {key: np.bincount(at, minlength=len(labels)) for key, at in both.items()}
        counts[name] = pd.DataFrame(seen, labels).loc[lambda frame: frame.any(axis=1)]
    return Levels(pd.concat(counts, names=["factor", "level"]), cuts), table[kept], is_case
