"""The units of a weight of evidence. The library computes in nats and converts for display."""

from math import log

from numpy.typing import ArrayLike

from woelib.checks import Values, numbers, plain
from woelib.errors import unknown

NATS_PER = {
    "bits": log(2),
    "nats": 1.0,
    "hartleys": log(10),
    "bans": log(10),
    "decibans": log(10) / 10,
}
BIT = NATS_PER["bits"]


def nats_per(unit: str) -> float:
    name = str(unit).strip().lower().removesuffix("s") + "s"
    if name not in NATS_PER:
        raise unknown("unit", unit, NATS_PER)
    return NATS_PER[name]


def convert(weight: ArrayLike, source: str, target: str) -> Values:
    """Change a weight's unit: bits, nats, hartleys (also called bans) or decibans.

    >>> round(convert(1, "hartleys", "bits"), 3)
    3.322
    """
    return plain(numbers("weight", weight) * (nats_per(source) / nats_per(target)))
