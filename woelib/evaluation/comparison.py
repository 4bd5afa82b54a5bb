"""The paired comparison of two models on the same rows."""

from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
from scipy.special import ndtr

from woelib.checks import Floats
from woelib.errors import InputError
from woelib.evaluation.result import Evaluation
from woelib.intervals import Z95, Estimate
from woelib.units import BIT


@dataclass(frozen=True, repr=False)
class Comparison:
    """A model less its baseline: ΔΛ as `lambda_bits` and ΔC as `crude_c`, with 95% intervals."""

    lambda_bits: Estimate
    crude_c: Estimate
    # Two-sided, from DeLong's paired test.
    crude_c_p_value: float

    def to_dict(self) -> dict[str, Any]:
        return {
            "lambda_bits": self.lambda_bits.to_dict(),
            "crude_c": self.crude_c.to_dict(),
            "crude_c_p_value": self.crude_c_p_value,
        }

    def __repr__(self) -> str:
        return f"ΔΛ = {self.lambda_bits:+.2f} bits; ΔC = {self.crude_c:+.3f}"


def _by_row(result: Evaluation) -> tuple[Floats, Floats]:
    """Each row's placement among the other class, and its influence on Λ in bits."""
    tally, is_case, order = result.predictions, result.rows.is_case, result.sample.order
    entry = tally.entry_of(result.rows.predictor)
    as_case, as_control = tally.placements()
    placements = np.where(is_case, as_case[entry], as_control[entry])
    if result.fit.influence is None:
        return placements, np.zeros(len(entry))
    if order is not None:
        entry[order] = np.arange(len(order))
    case, control = result.fit.influence.on_lambda()
    return placements, np.where(is_case, case[entry], control[entry]) / BIT


def _symmetric(value: float, variance: float) -> Estimate:
    return Estimate(value, value - Z95 * sqrt(variance), value + Z95 * sqrt(variance))


def compare(baseline: Evaluation, result: Evaluation) -> Comparison:
    """What a model adds to a baseline that was evaluated on the same rows, in the same order.

    ΔΛ has an interval when both models' Λ have one. ΔC has DeLong's paired interval.
    """
    if baseline.method != result.method:
        raise InputError("Both models must be evaluated by the same method to be compared.")
    is_case = result.rows.is_case
    indexes = [x.rows.index for x in (baseline, result) if x.rows.index is not None]
    if not (
        all(index.equals(indexes[0]) for index in indexes)
        and np.array_equal(baseline.rows.kept, result.rows.kept)
        and np.array_equal(baseline.rows.is_case, is_case)
    ):
        raise InputError(
            "The two models were not evaluated on the same rows in the same order. "
            "Leave the rows that either lacks out of both, then evaluate again."
        )
    placements, influences = (
        b - a for a, b in zip(_by_row(baseline), _by_row(result), strict=True)
    )
    classes = (is_case, ~is_case)
    c_variance = sum(placements[rows].var(ddof=1) / rows.sum() for rows in classes)
    gain = Estimate(result.lambda_bits.value - baseline.lambda_bits.value)
    if baseline.lambda_bits.low is not None and result.lambda_bits.low is not None:
        variance = sum(influences[rows].var() * rows.sum() for rows in classes)
        variance += (baseline.fit.added_variance + result.fit.added_variance) / BIT**2
        gain = _symmetric(gain.value, variance)
    c_gain = result.crude_c.value - baseline.crude_c.value
    p_value = 2 * ndtr(-abs(c_gain) / sqrt(c_variance)) if c_variance else c_gain == 0
    return Comparison(gain, _symmetric(c_gain, c_variance), float(p_value))
