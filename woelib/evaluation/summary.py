"""An evaluation in words and tables, for the terminal, a notebook and the report alike."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from woelib.evaluation.thresholds import Threshold, predictive_values
from woelib.text import fixed, percent, significant

if TYPE_CHECKING:
    from woelib.evaluation.comparison import Comparison
    from woelib.evaluation.result import Evaluation

HELD_OUT = (
    "These figures hold only if the predictions come from held-out rows: rows that played no "
    "part in fitting or choosing the model."
)


def _optional(value: float | None, decimals: int = 2) -> str:
    return "" if value is None else fixed(value, decimals)


_MEASURES: dict[str, Callable[[Evaluation], str]] = {
    "Cases / controls": lambda r: f"{r.cases:,} / {r.controls:,}",
    "Rows left out": lambda r: f"{r.rows_left_out:,}" if r.rows_left_out else "",
    "Λ, bits": lambda r: f"{r.lambda_bits:.2f}",
    "Λ in cases, bits": lambda r: f"{r.lambda_cases_bits:.2f}",
    "Λ in controls, bits": lambda r: f"{r.lambda_controls_bits:.2f}",
    "Typical Bayes factor": lambda r: str(r.typical_bayes_factor),
    "Crude Λ, bits": lambda r: _optional(r.crude_lambda_bits),
    "Crude C": lambda r: f"{r.crude_c:.3f}",
    "Model-based C": lambda r: fixed(r.model_c, 3),
    "Calibration intercept (ideal 0)": lambda r: _optional(r.calibration_intercept),
    "Calibration slope (ideal 1)": lambda r: _optional(r.calibration_slope),
    "Log-likelihood, nats": lambda r: _optional(r.log_likelihood, 1),
    "Log-likelihood, recalibrated": lambda r: fixed(r.recalibrated_log_likelihood, 1),
    "Cllr": lambda r: _optional(r.cllr, 3),
    "Cllr, minimum": lambda r: _optional(r.min_cllr, 3),
    "Estimator": lambda r: r.method + (", on ranks" if r.form == "ranks" else ""),
}


def rows(results: Mapping[str, Evaluation]) -> list[list[str]]:
    """A table with a column per model, header first."""
    body = [[label, *map(show, results.values())] for label, show in _MEASURES.items()]
    return [["Measure", *results], *(row for row in body if any(row[1:]))]


def threshold_title(threshold: Threshold) -> str:
    return (
        f"Bayes factor of {significant(threshold.bayes_factor)}, which is a risk of "
        f"{percent(threshold.risk)} at a prevalence of {percent(threshold.prevalence)}"
    )


def threshold_rows(threshold: Threshold) -> list[list[str]]:
    labels = [
        "Cases positive (sensitivity)",
        "Cases negative",
        "Controls positive",
        "Controls negative (specificity)",
        "LR(+)",
        "LR(−)",
        "Positive predictive value",
        "Negative predictive value",
    ]
    columns = []
    for test in (threshold.model, threshold.observed):
        sensitivity, specificity, *ratios = test.estimates().values()
        missed, false = (share.map(lambda x: 1 - x) for share in (sensitivity, specificity))
        shares = (sensitivity, missed, false, specificity)
        values = map(percent, predictive_values(test, threshold.prevalence))
        columns.append([*(f"{share:.1%}" for share in shares), *map(str, ratios), *values])
    header = ["Measure", "Model-based", "Observed (95% interval)"]
    side = "below" if threshold.positive_below_cut else "above"
    cut = [["Positive if the predictor is", f"{side} {threshold.cut}", ""]]
    cut = [] if threshold.cut is None else cut
    return [header, *cut, *map(list, zip(labels, *columns, strict=True))]


def comparison_rows(comparisons: Mapping[str, Comparison], baseline: str) -> list[list[str]]:
    body = [[name, f"{c.lambda_bits:+.2f}", f"{c.crude_c:+.3f}"] for name, c in comparisons.items()]
    return [[f"Compared with {baseline}", "ΔΛ, bits", "ΔC"], *body]


def sentence(name: str, result: Evaluation) -> str:
    value, low, high = result.lambda_bits.value, result.lambda_bits.low, result.lambda_bits.high
    interval = "" if low is None or high is None else f" (95% interval {low:.2f} to {high:.2f})"
    return (
        f"On average, {name} gives {value:.2f} bits of evidence for the true status{interval}: "
        f"it typically multiplies the odds on the right answer by "
        f"{significant(result.typical_bayes_factor.value, 2)}."
    )
