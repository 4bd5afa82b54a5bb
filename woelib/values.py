"""Turns a user's column, as typed or saved, into numbers or into cases and controls."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from contextlib import suppress
from typing import Any, NoReturn, TypeAlias
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from woelib.checks import Floats, same_index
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
    """Each distinct cell is parsed once."""
    codes, distinct = pd.factorize(column)
    text = [normalize("NFKC", str(x)).strip().lower().replace("−", "-") for x in distinct.tolist()]
    text = _ungrouped(text)
    present = [cell for cell in text if cell not in MISSING]
    words = set(present)
    if len(words) == 2 and (positive := _usual_case(words)) and not positive.isdigit():
        text = [cell if cell in MISSING else str(int(cell == positive)) for cell in text]

    def refuse_any(bad: Callable[[str], object], problem: str) -> None:
        flags = np.array([*(bool(bad(cell)) and cell not in MISSING for cell in text), False])
        if flags.any():
            refuse(column, flags[codes], problem)

    # 1,234 or 1.234 is in doubt unless another cell shows that its mark is a decimal one.
    grouped = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}").fullmatch
    for mark in ",.":
        if all(grouped(c) for c in present if mark in c) and any(mark not in c for c in present):
            problem = (
                "could hold a decimal mark or a thousands separator. Remove any of the latter."
            )
            refuse_any(lambda cell, mark=mark: mark in cell, problem)  # type: ignore[misc]
    if sum(cell.endswith("%") for cell in present) >= 0.8 * len(present):
        problem = "has no per cent sign, unlike the rest of its column. Add one, or correct it."
        refuse_any(lambda cell: cell[-1:] != "%" and cell.strip("0.,"), problem)
    values = np.array([*(np.nan if cell in MISSING else _number(cell) for cell in text), np.nan])
    unread = np.isnan(values) & np.array([*(cell not in MISSING for cell in text), False])
    if unread.any():
        refuse(column, unread[codes], "is not a plain number. Correct it, or leave it empty.")
    return np.asarray(values[codes])


def _ungrouped(text: list[str]) -> list[str]:
    """Drop a thousands separator, once a cell such as 1,234.5 or 1.234.567 has shown what it is."""
    for mark in ",. '":
        start = rf"[+-]?[1-9]\d{{0,2}}([{mark}]\d{{3}})+"
        grouped = re.compile(rf"{start}((?![{mark}])[.,]\d+)?").fullmatch
        found = {cell for cell in text if mark in cell and grouped(cell)}
        if any(mark in " '" or len(re.findall("[.,]", cell)) > 1 for cell in found):
            return [cell.replace(mark, "") if cell in found else cell for cell in text]
    return text


def _number(cell: str) -> float:
    bare = cell.removesuffix("%")
    try:
        return float(bare.replace(",", ".").replace("_", "?")) / (1 if bare == cell else 100)
    except ValueError:
        return np.nan


def _usual_case(labels: Collection[str]) -> str | None:
    """The label that marks a case, if two of the labels are a usual pair."""
    return next((k for k in labels if any(x in labels for x in _CONTROL_OF.get(k, ()))), None)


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

    def described(label: str, size: int) -> str:
        if size > 1:
            return f"{shown[label]!r} ({size:,} rows)"
        at = int(np.argmax(codes == labels.index(label)))
        return f"{shown[label]!r} (1 row: row {column.index[at]})"

    listing = ", ".join(described(*item) for item in counts.most_common(6))
    listing += ", …" if len(counts) > 6 else ""
    if len(counts) != 2:
        raise InputError(
            f"Column {column.name!r} must hold two outcomes, case and control, but holds "
            f"{len(counts):,}{': ' if counts else ''}{listing}."
            + (" Correct or remove the other rows." if len(counts) > 2 else "")
        )
    if case is None and (case := _usual_case(counts)) is None:
        raise InputError(
            f"Column {column.name!r} holds {listing}. "
            "Say which marks a case, with --case LABEL (in Python, case=)."
        )
    if canonical(case) not in counts:
        raise InputError(f"--case {case!r} is not in column {column.name!r}, which has {listing}.")
    # A missing value has code −1, which picks the entry added at the end.
    is_case = np.array([label == canonical(case) for label in labels] + [False])
    missing = np.array([label in MISSING for label in labels] + [True])
    return is_case[codes], missing[codes]
