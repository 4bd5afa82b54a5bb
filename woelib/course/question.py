"""A question, written once, and what it becomes with one student's numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from math import isfinite
from random import Random
from types import SimpleNamespace
from typing import Any

Formula = Callable[[Any], float]
TOLERANCE = 0.01
DRAWS = 200


def matches(given: float, target: float) -> bool:
    """Within 1% of the target, or the target rounded to two significant digits."""
    near = abs(given - target) <= TOLERANCE * abs(target) + 1e-12
    return near or f"{given:.9g}" == f"{float(f'{target:.2g}'):.9g}"


def distinct(a: float, b: float) -> bool:
    """Whether no answer could match both."""
    rounded_alike = matches(float(f"{a:.2g}"), b) or matches(float(f"{b:.2g}"), a)
    return abs(a - b) > 2.1 * TOLERANCE * max(abs(a), abs(b)) and not rounded_alike


@dataclass(frozen=True)
class Item:
    """One student's version of a question: all that marking needs, so the key stands alone."""

    name: str
    text: str
    answer: float
    wrong: dict[str, float]
    working: str


@dataclass(frozen=True, kw_only=True)
class Question:
    """`draw` makes a dict of numbers, which fill the `{fields}` of the Markdown `setting`.

    `answer`, each of the `wrong` answers and the `working` are functions of those numbers, which
    they get as attributes. A wrong answer's key is a classic fallacy or a description of your own.
    """

    name: str
    topic: str
    setting: str
    draw: Callable[[Random], Mapping[str, Any]]
    answer: Formula
    wrong: Mapping[str, Formula] = field(default_factory=dict)
    working: Callable[[Any], str] = lambda numbers: ""

    def item(self, seed: str, student: str) -> Item:
        """Draw until every wrong answer can be told apart; failing that, drop those that cannot."""
        rng = Random(repr((seed, student, self.name)))
        best = None
        for _ in range(DRAWS):
            n = SimpleNamespace(**self.draw(rng))
            answer = float(self.answer(n))
            if not isfinite(answer):
                raise ValueError(f"its answer is {answer} for {vars(n)}")
            values = {name: float(formula(n)) for name, formula in self.wrong.items()}
            wrong = {
                name: value
                for name, value in values.items()
                if all(distinct(value, x) for k, x in {**values, "": answer}.items() if k != name)
            }
            if best is None or len(wrong) > len(best[2]):
                best = n, answer, wrong
            if len(wrong) == len(values):
                break
        assert best is not None
        n, answer, wrong = best
        return Item(self.name, self.setting.format(**vars(n)), answer, wrong, self.working(n))
