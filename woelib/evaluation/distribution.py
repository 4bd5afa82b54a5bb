"""Where both estimators end: the distribution of the weight of evidence."""

from dataclasses import dataclass

import numpy as np

from woelib.evaluation.tally import Tally


@dataclass(frozen=True, eq=False, repr=False)
class WeightDistribution(Tally):
    """Ascending weights W in nats, with masses m₁ in `cases` and m₀ in `controls`.

    Each set of masses sums to 1, and m₁ = exp(W) m₀.
    """

    # The spacing, if the weights are a grid. A threshold then moves to the nearest grid point.
    step: float = 0.0

    @classmethod
    def uninformative(cls) -> "WeightDistribution":
        return cls(np.zeros(1), np.ones(1), np.ones(1))

    def expected_weights(self, share: float) -> tuple[float, float, float]:
        """Λ in a sample with this share of cases, then Λ₁ in cases and Λ₀ in controls, in nats."""
        in_cases = max(0.0, float(self.cases @ self.values))
        in_controls = max(0.0, -float(self.controls @ self.values))
        return share * in_cases + (1 - share) * in_controls, in_cases, in_controls
