"""Numbers as people and spreadsheets write them."""

import re
from collections.abc import Callable
from unicodedata import normalize

import numpy as np
import pandas as pd

from woelib.checks import Floats
from woelib.values.column import MISSING, Column, refuse
from woelib.values.labels import usual_case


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
    if len(words) == 2 and (positive := usual_case(words)) and not positive.isdigit():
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
