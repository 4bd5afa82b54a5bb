"""From costs to a threshold for action, and what a test is worth there."""

from numpy.typing import ArrayLike

from woelib import bayes
from woelib.binary import BinaryTest
from woelib.checks import Values, non_negative, plain, probabilities, same_index
from woelib.errors import InputError


def risk_threshold(cost: ArrayLike, loss: ArrayLike) -> Values:
    """The risk above which it pays to treat: the `cost` of treating over the `loss` it prevents.

    >>> risk_threshold(cost=30, loss=120)
    0.25
    """
    same_index({"cost": cost, "loss": loss})
    price, harm = non_negative("cost", cost), non_negative("loss", loss)
    if ((price >= harm) | (price == 0)).any():
        raise InputError("cost must be above 0 and below loss; otherwise no risk matters.")
    return plain(price / harm)


def weight_threshold(risk: ArrayLike, prior: ArrayLike, unit: str = "bits") -> Values:
    """The weight of evidence that carries a prior to a risk threshold.

    >>> round(weight_threshold(risk=0.5, prior=0.2), 6)
    2.0
    """
    same_index({"risk": risk, "prior": prior})
    ends = probabilities("risk", risk, ends=False), probabilities("prior", prior, ends=False)
    return bayes.log_odds(ends[0], unit) - bayes.log_odds(ends[1], unit)


def net_benefit(
    sensitivity: ArrayLike, specificity: ArrayLike, prevalence: ArrayLike, risk: ArrayLike
) -> Values:
    """True positives per head, less false positives weighted by the odds of the risk threshold.

    >>> round(net_benefit(0.9, 0.8, prevalence=0.5, risk=0.2), 3)
    0.425
    """
    rates = {"sensitivity": sensitivity, "specificity": specificity}
    same_index({**rates, "prevalence": prevalence, "risk": risk})
    r = probabilities("prevalence", prevalence)
    false_positives = (1 - r) * (1 - probabilities("specificity", specificity))
    exchange = bayes.odds(probabilities("risk", risk, ends=False))
    return plain(r * probabilities("sensitivity", sensitivity) - false_positives * exchange)


def useful_priors(test: BinaryTest, risk: ArrayLike) -> tuple[Values, Values]:
    """The priors between which the result of a test decides whether the risk threshold is passed.

    >>> low, high = useful_priors(BinaryTest(sensitivity=0.8, specificity=0.8), risk=0.5)
    >>> round(low, 3), round(high, 3)
    (0.2, 0.8)
    """
    threshold = probabilities("risk", risk, ends=False)
    weights = sorted((test.weight(True), test.weight(False)), reverse=True)
    low, high = (bayes.update(threshold, bayes.likelihood_ratio(-w)) for w in weights)
    return low, high
