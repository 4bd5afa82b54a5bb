"""A user's columns: their shape, their missing values, and errors that name a row."""

from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from woelib.checks import same_index
from woelib.errors import InputError

Flags: TypeAlias = NDArray[np.bool_]
Column: TypeAlias = "pd.Series[Any]"

# How R, pandas, Stata, Excel and people write a missing value, in lower case.
MISSING = ("", "na", "nan", "n/a", "#n/a", "<na>", "null", ".")


def columns(**given: Any) -> dict[str, Column]:
    """Named columns, checked to hold the same rows."""
    found: dict[str, Column] = {}
    for role, values in given.items():
        if not isinstance(values, pd.Series | pd.DataFrame | pd.Categorical | np.ndarray):
            values = np.asarray(values)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else values.ravel()
        if values.ndim != 1:
            raise InputError(
                f"{role} must be one column with a value per row, but has shape {values.shape}. "
                "From predict_proba, pass one column: predict_proba(X)[:, 1]."
            )
        column = pd.Series(values, copy=False)
        found[role] = column.rename(role if column.name is None else str(column.name))
    if len({len(column) for column in found.values()}) > 1:
        lengths = ", ".join(f"{role} has {len(column):,}" for role, column in found.items())
        raise InputError(f"The columns differ in length: {lengths}. Pass one value per row.")
    same_index(given)
    return found


def refuse(column: Column, bad: Any, problem: str) -> NoReturn:
    """Raise an error about the first row that is marked bad."""
    at = int(np.argmax(np.asarray(bad)))
    value = str(column.iloc[at])[:40]
    raise InputError(f"Column {column.name!r}, row {column.index[at]}: {value!r} {problem}")
