"""Labels in one spelling, and which of two marks a case."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress

import numpy as np
import pandas as pd

from woelib.errors import InputError
from woelib.values.column import MISSING, Column, Flags

_CONTROL_OF = {
    "1": ("0", "-1"),
    "true": ("false",),
    "t": ("f",),
    "yes": ("no",),
    "y": ("n",),
    "case": ("control",),
    "positive": ("negative",),
}


def usual_case(labels: Collection[str]) -> str | None:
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
    if case is None and (case := usual_case(counts)) is None:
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
