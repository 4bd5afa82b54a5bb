"""Odds, weights of evidence and Bayes' rule. Every function broadcasts over arrays."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from woelib.checks import Values, non_negative, numbers, plain, probabilities, same_index
from woelib.errors import InputError
from woelib.units import nats_per


def odds(probability: ArrayLike) -> Values:
    """The odds p / (1 − p) in favour of an event of probability p.

    >>> odds(0.75)
    3.0
    """
    p = probabilities("probability", probability)
    with np.errstate(divide="ignore"):
        return plain(p / (1 - p))


def probability(odds: ArrayLike) -> Values:
    """The probability odds / (1 + odds) of an event with these odds in its favour.

    >>> probability(3)
    0.75
    """
    ratio = non_negative("odds", odds)
    return plain(np.divide(ratio, 1 + ratio, out=np.ones_like(ratio), where=np.isfinite(ratio)))


def log_odds(probability: ArrayLike, unit: str = "bits") -> Values:
    """The logarithm of the odds: the scale on which weights of evidence add.

    >>> round(log_odds(0.8), 6)
    2.0
    """
    return plain(logit(probabilities("probability", probability)) / nats_per(unit))


def weight(likelihood_ratio: ArrayLike, unit: str = "bits") -> Values:
    """The weight of evidence W = log LR. It is positive when the evidence favours the event.

    >>> weight(8), round(weight(100, "decibans"))
    (3.0, 20)
    """
    with np.errstate(divide="ignore"):
        return plain(np.log(non_negative("likelihood ratio", likelihood_ratio)) / nats_per(unit))


def likelihood_ratio(weight: ArrayLike, unit: str = "bits") -> Values:
    """The likelihood ratio, or Bayes factor, that has this weight of evidence.

    >>> likelihood_ratio(2)
    4.0
    """
    with np.errstate(over="ignore"):
        return plain(np.exp(numbers("weight", weight) * nats_per(unit)))


def update(prior: ArrayLike, *likelihood_ratios: ArrayLike) -> Values:
    """The posterior probability, by Bayes' rule: posterior odds = prior odds × LR₁ × LR₂ × …

    Several ratios multiply only if the pieces of evidence are independent given the outcome.
    The sum is taken in log odds, so that tiny priors and huge ratios lose no accuracy.

    >>> round(update(0.005, 0.83 / 0.17, 0.83 / 0.17), 3)
    0.107
    """
    same_index({"prior": prior} | {f"ratio {i}": x for i, x in enumerate(likelihood_ratios, 1)})
    start = logit(probabilities("prior", prior))
    with np.errstate(invalid="ignore"):
        total = sum((weight(ratio, "nats") for ratio in likelihood_ratios), start)
    if np.isnan(total).any():
        raise InputError(
            "There is no posterior: the prior and the likelihood ratios make the event both "
            "certain and impossible. Replace a 0, 1 or infinity with a value short of it."
        )
    return plain(expit(total))


def break_even_prior(likelihood_ratio: ArrayLike) -> Values:
    """The prior 1 / (1 + LR), at which the evidence leaves the event as likely as not.

    >>> break_even_prior(3)
    0.25
    """
    return plain(1 / (1 + non_negative("likelihood ratio", likelihood_ratio)))


def information_content(
    prior: ArrayLike, likelihood_ratio: ArrayLike, unit: str = "hartleys"
) -> Values:
    """The information log(posterior / prior) that evidence gives about an event (Hughes 2017).

    At a prior of 0 it takes its limit, log LR.

    >>> round(information_content(0.36, 16 / 3), 3)
    0.319
    """
    same_index({"prior": prior, "likelihood_ratio": likelihood_ratio})
    p = probabilities("prior", prior)
    ratio = non_negative("likelihood ratio", likelihood_ratio)
    with np.errstate(divide="ignore", invalid="ignore"):
        against = np.where(p == 1, 0, (1 - p) / ratio)
        return plain(0.0 - np.log(p + against) / nats_per(unit))
