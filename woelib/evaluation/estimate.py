"""`evaluate`: from outcomes and predictions to a result."""

from dataclasses import asdict
from math import exp, inf, log, sqrt
from typing import Any

import numpy as np

from woelib.checks import between, listed, proportion
from woelib.decisions import weight_threshold
from woelib.errors import InputError, unknown
from woelib.evaluation import firth, scoring, wevid
from woelib.evaluation.result import Evaluation
from woelib.evaluation.rows import Rows, prepare
from woelib.evaluation.sample import Sample
from woelib.evaluation.tally import Tally
from woelib.evaluation.thresholds import Threshold
from woelib.intervals import Z95, Estimate
from woelib.text import significant
from woelib.units import BIT

METHODS = ("firth", "wevid")
Z999 = 3.2905267314919255


def _crude_c(rows: Rows, predictions: Tally) -> Estimate:
    c, se = predictions.c, sqrt(predictions.c_variance())
    if c + Z999 * se < 0.5:
        remedy = "--case and --lower-is-case" if rows.is_score else "--case, and what is predicted"
        raise InputError(
            f"Column {rows.name!r} points clearly to controls, not cases (C = {c:.3f}): the labels "
            f"or the direction look reversed. Check {remedy}."
        )
    return Estimate(c, max(c - Z95 * se, 0.0), min(c + Z95 * se, 1.0))


def evaluate(
    outcome: Any,
    probability: Any = None,
    prior: Any = None,
    method: str = "firth",
    *,
    score: Any = None,
    case: object = None,
    lower_is_case: bool = False,
    prevalence: float | None = None,
    risk: Any = None,
    bayes_factor: Any = None,
) -> Evaluation:
    """Estimate Λ, the expected weight of evidence, from predictions for held-out rows.

    - `outcome`: 0/1, true/false, yes/no and the like. For other labels, name the `case`.
    - `probability`: each row's predicted probability of being a case. For any other marker give
      `score` instead; higher means case, unless `lower_is_case`.
    - `prior`: the risk that the model started from, as a number or one per row. The default is
      the share of cases.
    - `method`: `"firth"`, this project's estimator, or `"wevid"`, that of wevid 0.6.2.
    - `prevalence`: the risk where the test will be used. The default is the mean prior.
    - `risk`, `bayes_factor`: one threshold or several. The default is a Bayes factor of 4.

    Rows with a missing value are left out and counted. Bad input raises a `ValueError`.

    >>> outcome = [1] * 80 + [0] * 20 + [1] * 20 + [0] * 80
    >>> result = evaluate(outcome, [0.8] * 100 + [0.2] * 100)
    >>> round(result.lambda_bits.value, 1), round(result.crude_c.value, 2)
    (1.2, 0.8)
    """
    is_score = score is not None
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if is_score == (probability is not None):
        raise InputError("Give either a probability or a score for each row, and not both.")
    if is_score and method == "wevid":
        raise InputError("--method wevid needs probabilities. For a --score, use the default.")
    if lower_is_case and not is_score:
        raise InputError("--lower-is-case applies to a --score. For a probability, check --case.")
    factors = [between("bayes_factor", b, 1e-15, 1e15) for b in listed(bayes_factor)]
    risks = [proportion("risk", r) for r in listed(risk)]

    predictor = score if is_score else probability
    rows = prepare(
        outcome, predictor, prior, is_score=is_score, case=case, lower_is_case=lower_is_case
    )
    prevalence = proportion("prevalence", np.mean(rows.prior) if prevalence is None else prevalence)
    cuts = [*map(log, factors), *weight_threshold(risks, prevalence, "nats")] or [log(4)]

    predictions = Tally.of(rows.predictor, rows.is_case)
    crude_c = _crude_c(rows, predictions)
    sample = Sample.of(rows, predictions)
    # Before the fit, so that their working arrays are not in memory together.
    scores = {} if is_score else asdict(scoring.score(sample))
    if method == "wevid":
        fit = wevid.estimate(rows, predictions, sample)
    else:
        x = sample.x
        constant = len(predictions.values) == 1 or (not is_score and x[-1] - x[0] < 1e-9)
        fit = firth.estimate(sample, is_score=is_score, constant=constant)

    notes = list(fit.notes)
    if not is_score:
        notes += scoring.notes(rows, sample, fit)
    if left_out := len(rows.kept) - len(rows.is_case):
        notes.append(f"Rows left out for a missing value: {left_out:,}.")
    scale = None
    if sample.order is None and (fit.line is None or fit.line[1] > 0 or fit.form == "ranks"):
        scale = -predictions.values if lower_is_case else predictions.values
    thresholds = tuple(Threshold.at(cut, fit, prevalence, scale) for cut in cuts)
    notes += [
        f"No row is above a Bayes factor of {significant(t.bayes_factor)}: the largest is "
        f"{significant(exp(fit.observed.values[-1]))}. Choose a lower --bayes-factor or --risk."
        for t in thresholds
        if t.observed.sensitivity == 0 and t.observed.specificity == 1 and fit.expected[0].value
    ]
    overall, in_cases, in_controls = (x.map(lambda nats: nats / BIT) for x in fit.expected)
    return Evaluation(
        method=method,
        form=fit.form,
        cases=int(predictions.sizes[0]),
        controls=int(predictions.sizes[1]),
        rows_left_out=left_out,
        prevalence=prevalence,
        lambda_bits=overall,
        lambda_se_bits=None if fit.standard_error is None else fit.standard_error / BIT,
        lambda_cases_bits=in_cases,
        lambda_controls_bits=in_controls,
        typical_bayes_factor=fit.expected[0].map(lambda nats: exp(nats) if nats < 700 else inf),
        model_c=fit.distribution.c,
        crude_c=crude_c,
        recalibrated_log_likelihood=fit.log_likelihood,
        calibration_intercept=fit.line[0] if fit.line else None,
        calibration_slope=fit.line[1] if fit.line else None,
        thresholds=thresholds,
        notes=tuple(notes),
        rows=rows,
        predictions=predictions,
        sample=sample,
        fit=fit,
        **scores,
    )
