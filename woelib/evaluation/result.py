"""The result of an evaluation, by either estimator."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any

from woelib.evaluation import summary
from woelib.evaluation.distribution import WeightDistribution
from woelib.evaluation.recalibration import Recalibration
from woelib.evaluation.rows import Rows
from woelib.evaluation.sample import Sample
from woelib.evaluation.tally import Tally
from woelib.evaluation.thresholds import Threshold
from woelib.intervals import Estimate, finite
from woelib.text import escape_markdown, markdown_table, text_table


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """How much evidence a predictor gives. Print it for a table, or call `to_dict()`.

    - `lambda_bits`: Λ, the expected weight of evidence for the true status after recalibration,
      as an `Estimate`. `lambda_cases_bits` and `lambda_controls_bits` take the classes apart,
      and `typical_bayes_factor` is 2 to the power Λ.
    - `crude_c`, with DeLong's interval, and `model_c`.
    - For probabilities: `crude_lambda_bits`, `calibration_intercept`, `calibration_slope`,
      `log_likelihood` in nats, `cllr` and `min_cllr`. These are None for a score.
    - `thresholds`: the binary test that each threshold makes.
    - `form`: whether the recalibration was `linear` in the predictor or used its `ranks`.
    - `notes`: anything that the reader of these numbers should know.
    """

    method: str
    form: str
    cases: int
    controls: int
    rows_left_out: int
    prevalence: float
    lambda_bits: Estimate
    lambda_se_bits: float | None
    lambda_cases_bits: Estimate
    lambda_controls_bits: Estimate
    typical_bayes_factor: Estimate
    model_c: float
    crude_c: Estimate
    recalibrated_log_likelihood: float
    calibration_intercept: float | None
    calibration_slope: float | None
    thresholds: tuple[Threshold, ...]
    notes: tuple[str, ...]
    # What the plots and a comparison start from. `to_dict()` leaves these out.
    rows: Rows = field(metadata={"internal": True})
    predictions: Tally = field(metadata={"internal": True})
    sample: Sample = field(metadata={"internal": True})
    fit: Recalibration = field(metadata={"internal": True})
    crude_lambda_bits: float | None = None
    log_likelihood: float | None = None
    cllr: float | None = None
    min_cllr: float | None = None

    @property
    def distribution(self) -> WeightDistribution:
        """The model-based weights in nats (`values`), with their masses in each class."""
        return self.fit.distribution

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON data: what is absent or unbounded is None."""

        def data(value: Any) -> Any:
            if isinstance(value, tuple):
                return [data(item) for item in value]
            if isinstance(value, Estimate | Threshold):
                return value.to_dict()
            return finite(value) if isinstance(value, float) else value

        return {f.name: data(getattr(self, f.name)) for f in fields(self) if not f.metadata}

    def __repr__(self) -> str:
        table = text_table(summary.rows({"Value (95% interval)": self}))
        return "\n".join([table, *(f"Note: {note}" for note in self.notes)])

    def _repr_markdown_(self) -> str:
        table = markdown_table(summary.rows({"Value (95% interval)": self}))
        return "\n\n".join([table, *map(escape_markdown, self.notes)])
