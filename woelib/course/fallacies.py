"""The classic mistakes, each with the section of the book that explains it."""

from typing import NamedTuple


class Fallacy(NamedTuple):
    title: str
    advice: str
    chapter: str
    section: str


FALLACIES = {
    "transposed": Fallacy(
        "The transposed conditional",
        "You turned a condition round. The chance of the evidence given the cause is not the "
        "chance of the cause given the evidence. Ask which group you are dividing by.",
        "suicide",
        "The transposed conditional",
    ),
    "base-rate": Fallacy(
        "A neglected base rate",
        "Your answer leaves out the prior, as if it were 50%. Start from how common the outcome "
        "is, and let the evidence move that.",
        "schizophrenia",
        "The base rate",
    ),
    "odds": Fallacy(
        "Odds given for a probability",
        "That number is the odds. The probability is odds / (1 + odds).",
        "start",
        "Odds",
    ),
    "risk-factor": Fallacy(
        "The factor on the probability given for the likelihood ratio",
        "The likelihood ratio multiplies the odds. The factor on the probability is another "
        "number, and changes with the prior.",
        "schizophrenia",
        "Two factors",
    ),
    "multiplied": Fallacy(
        "Multiplied posteriors",
        "You multiplied the posteriors. To combine results, multiply the prior odds by each "
        "likelihood ratio in turn.",
        "schizophrenia",
        "Two wrong products",
    ),
    "log-base": Fallacy(
        "The wrong log base",
        "The method is right but the unit is not. Bits use base 2, nats base e and hartleys "
        "base 10.",
        "start",
        "Units",
    ),
}


def fallacy_of(key: str) -> Fallacy:
    """The fallacy of a wrong answer. `log-base/e` is a case of `log-base`; others are as worded."""
    return FALLACIES.get(key.partition("/")[0], Fallacy(key, "", "", ""))
