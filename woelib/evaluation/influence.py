"""Each row's influence on Λ, which gives its standard error by the sandwich formula.

The estimates (a, b, c, Λ₁, Λ₀) set the sum over rows of these five terms to zero:

    y − q,   (y − q) x,   u − v,   u (W − Λ₁),   −v (W + Λ₀)

where u = q/π and v = (1 − q)/(1 − π). A row's influence is −(Σ ∂terms/∂estimates)⁻¹ terms.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from woelib.blocks import summed
from woelib.checks import Floats
from woelib.evaluation.sample import Sample
from woelib.logistic import chances


@dataclass(frozen=True, eq=False, repr=False)
class Influence:
    sample: Sample
    x: Floats
    weights: Floats
    shift: float
    expected: tuple[float, float, float]

    def _terms(self, x: Floats, w: Floats, offset: Any) -> tuple[Floats, Floats, Floats, Any]:
        """The five terms for a control; then u, v and the odds of π."""
        q, against = chances(w + (offset + self.shift))
        odds = np.exp(offset + self.shift)
        u, v = q * (1 + 1 / odds), against * (1 + odds)
        _, in_cases, in_controls = self.expected
        terms = np.array([-q, -q * x, u - v, u * (w - in_cases), v * (-in_controls - w)])
        return terms, u, v, odds

    @cached_property
    def _rows(self) -> Floats:
        """The three rows that turn a row's terms into its influence on Λ, Λ₁ and Λ₀."""

        def block(x: Floats, w: Floats, offset: Any, n: Floats) -> tuple[Any, ...]:
            terms, u, v, odds = self._terms(x, w, offset)
            q, prior = -terms[0], odds / (1 + odds)
            up, down = u * (1 - q), v * q
            by_a = np.array(
                [
                    terms[0] * (1 - q),
                    terms[1] * (1 - q),
                    up + down,
                    terms[3] * (1 - q) + u,
                    -terms[4] * q - v,
                ]
            )
            to_case, to_control = n * (1 - prior), n * prior
            sum_u, sum_v = n @ u, n @ v
            by_c = [
                0,
                0,
                -(u @ to_case) - v @ to_control,
                -(terms[3] @ to_case) - sum_u,
                terms[4] @ to_control + sum_v,
            ]
            by_expected = [0, 0, 0, -sum_u, 0], [0, 0, 0, 0, -sum_v]
            return (np.array([by_a @ n, by_a @ (n * x), by_c, *by_expected]).T,)

        entries = self.sample.entries
        (jacobian,) = summed(block, self.x, self.weights, self.sample.offset, entries.totals)
        in_cases, in_controls = -np.linalg.pinv(jacobian)[3:]
        n1, n0 = entries.sizes
        return np.array([(n1 * in_cases + n0 * in_controls) / (n1 + n0), in_cases, in_controls])

    def _of(self, x: Floats, w: Floats, offset: Any) -> tuple[Floats, Floats]:
        """The influences of a case, and of a control, at each entry."""
        control = self._rows @ self._terms(x, w, offset)[0]
        return control + self._rows[:, :1] + self._rows[:, 1:2] * x, control

    def standard_errors(self, *, fitted: bool = False) -> list[float]:
        """Of Λ, Λ₁ and Λ₀. Influences are centred within each class, whose size is fixed.

        With `fitted`, each row is a case or a control by its fitted risk, not by its outcome.
        """

        def block(x: Floats, w: Floats, offset: Any, n1: Floats, n0: Floats) -> tuple[Any, ...]:
            case, control = self._of(x, w, offset)
            return case**2 @ n1 + control**2 @ n0, case @ n1, control @ n0

        entries = self.sample.entries
        counts = entries.cases, entries.controls
        if fitted:
            q, against = chances(self.weights + (self.sample.offset + self.shift))
            counts = entries.totals * q, entries.totals * against
        squares, cases, controls = summed(block, self.x, self.weights, self.sample.offset, *counts)
        variance = squares - cases**2 / entries.sizes[0] - controls**2 / entries.sizes[1]
        return [float(x) for x in np.sqrt(np.maximum(variance, 0))]

    def on_lambda(self) -> tuple[Floats, Floats]:
        """The influence on Λ of a case, and of a control, at each entry."""
        case, control = self._of(self.x, self.weights, self.sample.offset)
        return case[0], control[0]
