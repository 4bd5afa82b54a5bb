"""The checked rows that an estimator starts from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from woelib import values
from woelib.checks import Floats, index_of, proportion
from woelib.errors import InputError
from woelib.values import Column, Flags


@dataclass(frozen=True)
class Rows:
    is_case: Flags
    # The probability or the score, turned so that higher means case.
    predictor: Floats
    is_score: bool
    prior: Floats | float
    kept: Flags
    name: str
    # The predictor's pandas index, if it had one.
    index: Any

    @property
    def share(self) -> float:
        return np.count_nonzero(self.is_case) / len(self.is_case)


def _probabilities(column: Column) -> Floats:
    p = values.to_numbers(column)
    if (bad := (p < 0) | (p > 1)).any():
        values.refuse(
            column,
            bad,
            "is not a probability from 0 to 1. For a marker use --score (in Python, score=); "
            "for percentages add per cent signs.",
        )
    return p


def prepare(
    outcome: Any, predictor: Any, prior: Any, *, is_score: bool, case: object, lower_is_case: bool
) -> Rows:
    role = "score" if is_score else "probability"
    given = {"outcome": outcome, role: predictor} | ({"prior": prior} if np.ndim(prior) else {})
    found = values.columns(**given)
    is_case, missing = values.to_outcomes(found["outcome"], case)
    x = values.to_numbers(found[role]) if is_score else _probabilities(found[role])
    kept = ~(missing | np.isnan(x))
    if "prior" in found:
        prior = values.to_numbers(found["prior"])
        if (bad := (prior <= 0) | (prior >= 1)).any():
            values.refuse(found["prior"], bad, "cannot be a prior, which is above 0 and below 1.")
        kept &= ~np.isnan(prior)
        prior = prior[kept]
    # Indexing copies, so the result does not change if the caller's arrays do.
    is_case, x = is_case[kept], x[kept]

    cases = np.count_nonzero(is_case)
    if min(cases, len(x) - cases) < 2:
        raise InputError(
            f"At least two cases and two controls are needed, but the complete rows hold "
            f"{cases:,} and {len(x) - cases:,}."
        )
    if "prior" not in found:
        prior = cases / len(x) if prior is None else proportion("prior", prior)
    elif prior.min() == prior.max():
        prior = float(prior[0])
    elif is_score:
        raise InputError("A score takes one prior for all rows. Give a number, or leave it out.")
    name, x = str(found[role].name), -x if lower_is_case else x
    return Rows(is_case, x, is_score, prior, kept, name, index_of(predictor))
