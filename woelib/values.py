"""Turns a user's column, as typed or saved, into numbers or into cases and controls."""

import re
from collections import Counter
from contextlib import suppress
from typing import Any, NoReturn, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from woelib.checks import Floats
from woelib.errors import InputError

Flags: TypeAlias = NDArray[np.bool_]
Column: TypeAlias = "pd.Series[Any]"

# How R, pandas, Stata, Excel and people write a missing value, in lower case.
MISSING = ("", "na", "nan", "n/a", "#n/a", "<na>", "null", ".")
_CONTROL_OF = {
    "1": ("0", "-1"),
    "true": ("false",),
    "t": ("f",),
    "yes": ("no",),
    "y": ("n",),
    "case": ("control",),
    "positive": ("negative",),
}


def columns(**given: Any) -> dict[str, Column]:
    """Named columns, checked to hold the same rows."""
    found: dict[str, Column] = {}
    indexed: dict[str, Column] = {}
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
        if isinstance(values, pd.Series):
            indexed[role] = values
    if len({len(column) for column in found.values()}) > 1:
        lengths = ", ".join(f"{role} has {len(column):,}" for role, column in found.items())
        raise InputError(f"The columns differ in length: {lengths}. Pass one value per row.")
    first = next(iter(indexed), "")
    for role, column in indexed.items():
        if not column.index.equals(indexed[first].index):
            raise InputError(
                f"{first} and {role} have different indexes, so their rows may not match. "
                "Align them, or pass .to_numpy() of each to pair them by position."
            )
    return found


def refuse(column: Column, bad: Any, problem: str) -> NoReturn:
    """Raise an error about the first row that is marked bad."""
    at = int(np.argmax(np.asarray(bad)))
    value = str(column.iloc[at])[:40]
    raise InputError(f"Column {column.name!r}, row {column.index[at]}: {value!r} {problem}")


def to_numbers(column: Column) -> Floats:
    """Floats, with NaN for a missing value. Text may have a decimal comma or a per cent sign."""
    if column.dtype.kind in "biuf":
        values = column.to_numpy(dtype=float, na_value=np.nan)
    else:
        values = _parsed(column)
    if np.isinf(values).any():
        refuse(column, np.isinf(values), "is infinite. Give a finite number, or leave it empty.")
    return values


def _parsed(column: Column) -> Floats:
    cells = column.astype(object).where(column.notna(), "")
    text = [str(cell).strip().lower().replace("−", "-") for cell in cells.tolist()]
    _check_separators(column, text)
    values = np.full(len(text), np.nan)
    for at, cell in enumerate(text):
        if cell not in MISSING:
            bare = {"true": "1", "false": "0"}.get(cell) or cell.removesuffix("%")
            try:
                values[at] = float(bare.replace(",", ".")) / (100 if cell[-1] == "%" else 1)
            except ValueError:
                problem = "is not a plain number. Correct it, or leave it empty."
                refuse(column, np.arange(len(text)) == at, problem)
    return values


def _check_separators(column: Column, text: list[str]) -> None:
    """Refuse 1,234 or 1.234 where the rest of the column does not settle what it means."""
    grouped = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}").fullmatch
    decimal_comma = any("," in cell and not grouped(cell) for cell in text)
    mark = "." if decimal_comma else ","
    doubtful = [mark in cell and bool(grouped(cell)) for cell in text]
    if any(doubtful) and any(mark not in cell and cell not in MISSING for cell in text):
        problem = "could hold a decimal mark or a thousands separator. Save it without the latter."
        refuse(column, doubtful, problem)


def canonical(value: object) -> str:
    """A label in one spelling, so that " Yes" is "yes" and 1.0 is "1"."""
    text = str(value).strip().casefold().replace("−", "-")
    with suppress(ValueError):
        return f"{float(text.replace(',', '.')):z.15g}"
    return text


def to_outcomes(column: Column, case: object = None) -> tuple[Flags, Flags]:
    """Which rows are cases, and which have no outcome."""
    codes, distinct = pd.factorize(column)
    labels = [canonical(value) for value in distinct]
    counts: Counter[str] = Counter()
    shown: dict[str, str] = {}
    sizes = np.bincount(codes + 1, minlength=len(labels) + 1)[1:]
    for label, value, size in zip(labels, distinct, sizes, strict=True):
        if label not in MISSING:
            counts[label] += int(size)
            shown.setdefault(label, value.strip() if isinstance(value, str) else label)
    listing = ", ".join(f"{shown[k]!r} ({n:,} rows)" for k, n in counts.most_common(6))
    listing += ", …" if len(counts) > 6 else ""
    if len(counts) != 2:
        raise InputError(
            f"Column {column.name!r} must hold two outcomes, case and control, but holds "
            f"{len(counts):,}{': ' if counts else ''}{listing}."
        )
    if case is None:
        usual = [k for k in counts if any(other in counts for other in _CONTROL_OF.get(k, ()))]
        if not usual:
            raise InputError(
                f"Column {column.name!r} holds {listing}. "
                "Say which marks a case, with --case LABEL (in Python, case=)."
            )
        case = usual[0]
    if canonical(case) not in counts:
        raise InputError(f"--case {case!r} is not in column {column.name!r}, which has {listing}.")
    # A missing value has code −1, which picks the entry added at the end.
    is_case = np.array([label == canonical(case) for label in labels] + [False])
    missing = np.array([label in MISSING for label in labels] + [True])
    return is_case[codes], missing[codes]
