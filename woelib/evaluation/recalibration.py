"""What either estimator hands back."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from woelib.evaluation.distribution import WeightDistribution
from woelib.evaluation.influence import Influence
from woelib.evaluation.tally import Tally
from woelib.intervals import Estimate

if TYPE_CHECKING:
    from woelib.evaluation.wevid import Steps


@dataclass(frozen=True, eq=False, repr=False)
class Recalibration:
    distribution: WeightDistribution
    # The rows, counted at their recalibrated weights.
    observed: Tally
    # Λ, Λ₁ and Λ₀, in nats.
    expected: tuple[Estimate, ...]
    log_likelihood: float
    form: str
    # The calibration line of probabilities: its intercept, slope and log-likelihood.
    line: tuple[float, float, float] | None = None
    # How far the prior's log odds were moved to match this sample's share of cases.
    shift: float = 0.0
    influence: Influence | None = None
    standard_error: float | None = None
    # The part of its square that the rows' influences do not account for.
    added_variance: float = 0.0
    steps: Steps | None = None
    notes: tuple[str, ...] = ()

    def without_interval(self, note: str) -> Recalibration:
        return replace(
            self,
            expected=tuple(Estimate(estimate.value) for estimate in self.expected),
            influence=None,
            standard_error=None,
            notes=(*self.notes, note),
        )
