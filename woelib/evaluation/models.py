"""Several models, evaluated on the same rows of one file and compared with the first."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from woelib import values
from woelib.checks import choice, listed, number
from woelib.errors import InputError
from woelib.evaluation import summary
from woelib.evaluation.comparison import Comparison, compare
from woelib.evaluation.estimate import evaluate
from woelib.evaluation.result import Evaluation
from woelib.reading import pick_columns, read_columns
from woelib.text import text_table


@dataclass(frozen=True, repr=False)
class Models:
    """An evaluation per column in `results`, and each later one less the first in `comparisons`."""

    results: dict[str, Evaluation]
    comparisons: dict[str, Comparison]

    @property
    def baseline(self) -> str:
        return next(iter(self.results))

    def notes(self) -> list[str]:
        """Each note once, with the model's name unless it holds for all."""
        return list(
            dict.fromkeys(
                note if all(note in r.notes for r in self.results.values()) else f"{name}: {note}"
                for name, result in self.results.items()
                for note in result.notes
            )
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "models": {name: result.to_dict() for name, result in self.results.items()},
            "comparisons": [
                {"model": name, "baseline": self.baseline, **comparison.to_dict()}
                for name, comparison in self.comparisons.items()
            ],
        }

    def __repr__(self) -> str:
        parts = [text_table(summary.rows(self.results))]
        if self.comparisons:
            parts.append(text_table(summary.comparison_rows(self.comparisons, self.baseline)))
        for name, result in self.results.items():
            for threshold in result.thresholds:
                table = text_table(summary.threshold_rows(threshold))
                parts.append(f"{name} at a {summary.threshold_title(threshold)}:\n{table}")
        parts.append("\n".join(summary.sentence(*item) for item in self.results.items()))
        return "\n\n".join(parts)


def _is_number(prior: object) -> bool:
    try:
        number("prior", prior)
    except InputError:
        return False
    return True


def evaluate_columns(
    source: pd.DataFrame | str | Path,
    outcome: str | None = None,
    probability: str | Sequence[str] = (),
    score: str | Sequence[str] = (),
    prior: str | float | None = None,
    *,
    baseline: str | None = None,
    lower_is_case: bool = False,
    **options: Any,
) -> Models:
    """Evaluate the named columns of a file or a DataFrame, as `woelib evaluate` does.

    A row that lacks any value is left out of every model. Each model is compared with `baseline`,
    by default the first. `prior` is a column's name or a number. With no predictor named, the
    columns are wevid's: `y`, `posterior.p` and `prior.p`. Other options go to `evaluate`.
    """
    probabilities, scores = (
        [str(name) for name in listed(given)] for given in (probability, score)
    )
    if not (probabilities or scores):
        probabilities, prior = ["posterior.p"], "prior.p" if prior is None else prior
    outcome = "y" if outcome is None else str(outcome)
    if baseline is not None:
        baseline = choice("predictor for baseline", baseline, [*probabilities, *scores])
    names = sorted([*probabilities, *scores], key=lambda name: name != baseline)
    if len({name.strip().casefold() for name in [outcome, *names]}) <= len(names):
        raise InputError("A column is named twice. Name the outcome and each predictor once.")
    prior_column = [] if prior is None or _is_number(prior) else [str(prior)]
    needed = list(dict.fromkeys([outcome, *names, *prior_column]))

    if isinstance(source, pd.DataFrame):
        table, where = pick_columns(source, needed).copy(), ""
    else:
        table, where = read_columns(source, needed), f"{Path(source).name}: "
    try:
        for name in needed[1:]:
            table[name] = values.to_numbers(table[name])
            if table[name].isna().all():
                raise InputError(f"Column {name!r} holds no values.")
        table.loc[table[needed[1:]].isna().any(axis=1), names] = np.nan
        priors = table[prior_column[0]] if prior_column else prior
        results: dict[str, Evaluation] = {}
        for name in names:
            given: dict[str, Any] = {"probability": table[name], "prior": priors}
            # With no score to take this option, `evaluate` refuses it.
            given["lower_is_case"] = lower_is_case and not scores
            if name in scores:
                # Beside probabilities with a prior per row, a score takes the mean prior.
                shared = prior_column and probabilities
                mean = table[prior_column[0]][table[name].notna()].mean() if shared else priors
                given = {"score": table[name], "prior": mean, "lower_is_case": lower_is_case}
            results[name] = evaluate(table[outcome], **given, **options)
    except InputError as error:
        raise InputError(f"{where}{error}" if str(error).startswith("Column") else error) from None
    return Models(results, {name: compare(results[names[0]], results[name]) for name in names[1:]})
