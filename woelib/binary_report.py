"""What `woelib table` says about a binary test."""

from collections.abc import Iterable
from math import isnan, nan
from typing import Any

from woelib.bayes import weight
from woelib.binary import BinaryTest
from woelib.checks import proportion
from woelib.intervals import finite
from woelib.text import percent, text_table


class BinaryReport:
    def __init__(self, test: BinaryTest, priors: Iterable[object]) -> None:
        self.test = test
        self.priors = [proportion("prior", prior, ends=True) for prior in priors]
        self.weights = {
            f"weight_{result}_bits": test.estimates()[f"lr_{result}"].map(
                lambda ratio: nan if isnan(ratio) else weight(ratio)
            )
            for result in ("positive", "negative")
        }
        self.risks = [(p, *test.risks(p)) for p in self.priors]

    def to_dict(self) -> dict[str, Any]:
        estimates = self.test.estimates() | self.weights
        return {
            **{name: estimate.to_dict() for name, estimate in estimates.items()},
            "priors": [
                {"prior": p, "after_positive": finite(up), "after_negative": finite(down)}
                for p, up, down in self.risks
            ],
        }

    def __str__(self) -> str:
        labels = ("Weight of a positive, bits", "Weight of a negative, bits")
        weights = [(a, f"{b:+.2f}") for a, b in zip(labels, self.weights.values(), strict=True)]
        parts = [text_table([*self.test.rows(), *weights])]
        if self.risks:
            header = ("Prior risk", "After a positive", "After a negative")
            parts.append(text_table([header, *([*map(percent, row)] for row in self.risks)]))
        return "\n\n".join(parts)
