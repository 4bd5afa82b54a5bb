"""The binary test that a threshold makes of a predictor."""

from dataclasses import dataclass
from math import exp
from typing import Any

import numpy as np
from scipy.special import expit, logit

from woelib.binary import BinaryTest
from woelib.checks import Floats
from woelib.evaluation.recalibration import Recalibration
from woelib.intervals import finite


def predictive_values(test: BinaryTest, prevalence: float) -> tuple[float, float]:
    """Pr(case | positive) and Pr(control | negative); NaN for a result that never occurs."""
    positive, negative = test.risks(prevalence)
    return positive, 1 - negative


def _short(value: float, low: float, high: float) -> float:
    """The value in as few digits as keep it between its neighbours, to split the rows alike."""
    value = value if low < value < high else (low + high) / 2
    roundings = (float(f"{value:.{digits}g}") for digits in range(3, 18))
    return next((x for x in roundings if low < x < high), value)


@dataclass(frozen=True)
class Threshold:
    """A row is positive if its recalibrated weight is above the threshold.

    `risk` is the same threshold as a risk, at the `prevalence`. `model` is the test under the
    model-based distribution, and `observed` is the test as counted in the rows. `cut` is
    the threshold on the predictor's own scale, where one value serves for all rows.
    """

    bayes_factor: float
    risk: float
    prevalence: float
    model: BinaryTest
    observed: BinaryTest
    cut: float | None
    positive_below_cut: bool

    @classmethod
    def at(
        cls, weight: float, fit: Recalibration, prevalence: float, scale: Floats | None
    ) -> "Threshold":
        """`scale` is the predictor's value at each of the observed weights."""
        margin = 1e-12  # A weight that equals the threshold but for rounding is not above it.
        cases, controls = fit.distribution.shares_below(weight + margin + fit.distribution.step / 2)
        (n1, n0), (fn, tn) = fit.observed.sizes, fit.observed.below(weight + margin)
        weights, cut = fit.observed.values, None
        if scale is not None and len(scale) == len(weights) and 0 < fn + tn < n1 + n0:
            at = np.searchsorted(weights, weight + margin, side="right")
            cut = _short(float(np.interp(weight, weights, scale)), *sorted(scale[at - 1 : at + 1]))
        return cls(
            float(f"{exp(weight):.14g}"),
            float(f"{expit(logit(prevalence) + weight):.14g}"),
            prevalence,
            BinaryTest(sensitivity=round(1 - cases, 14), specificity=round(controls, 14)),
            BinaryTest.from_counts(tp=n1 - fn, fp=n0 - tn, fn=fn, tn=tn),
            cut,
            scale is not None and bool(scale[0] > scale[-1]),
        )

    @property
    def cases_below(self) -> float:
        """The model-based share of cases at or below the threshold."""
        return 1 - self.model.sensitivity

    @property
    def controls_below(self) -> float:
        """The model-based share of controls at or below the threshold."""
        return self.model.specificity

    def to_dict(self) -> dict[str, Any]:
        def describe(test: BinaryTest) -> dict[str, Any]:
            ppv, npv = predictive_values(test, self.prevalence)
            return {
                "cases_below": 1 - test.sensitivity,
                "controls_below": test.specificity,
                "cases_above": test.sensitivity,
                "controls_above": 1 - test.specificity,
                "lr_positive": finite(test.lr_positive),
                "lr_negative": finite(test.lr_negative),
                "ppv": finite(ppv),
                "npv": finite(npv),
            }

        intervals = {name: x.to_dict() for name, x in self.observed.estimates().items()}
        return {
            "bayes_factor": self.bayes_factor,
            "risk": self.risk,
            "cut": self.cut,
            "positive_below_cut": self.positive_below_cut,
            **describe(self.model),
            "observed": describe(self.observed) | {"intervals": intervals},
        }
