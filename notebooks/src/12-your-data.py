# ---
# jupyter:
#   jupytext:
#     cell_metadata_filter: tags,-all
#     formats: ipynb,src//py:percent
#     notebook_metadata_filter: -jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3 (ipykernel)
#     language: python
#     name: python3
# ---

# %% [markdown] tags=["tutorial"]
# # Your own predictor
#
# You have a model, a score or a laboratory marker, and you know who turned out to be a case. How good is it?
#
# This chapter takes a scikit-learn model to an answer in a few lines, and then reads that answer as a
# report. To get the same report on a file of your own, set the parameters below, or run:
#
# ```text
# woelib evaluate results.csv --outcome disease --probability risk --report report.html
# ```

# %% tags=["parameters"]
file = ""  # CSV, TSV, .xlsx or .rda; empty for the example below
outcome = ""  # the column of outcomes
probability = []  # columns of predicted risks
score = []  # columns of other markers
baseline = ""  # the column to compare the others with; empty for the first
prior = None  # the risk that the model started from: a number or a column
case = ""  # the outcome that marks a case, if that is not obvious
lower_is_case = False
method = "firth"
prevalence = None  # the risk where the test will be used
risk = []  # thresholds, as risks
bayes_factor = []  # thresholds, as Bayes factors

# %% tags=["hide-input"]
import woelib
from woelib import plots
from woelib.evaluation import curves, summary
from woelib.notebook import begin, exercise, say, show_figure, show_table
from woelib.text import escape_markdown, fixed, percent, significant

begin()

# %% [markdown] tags=["tutorial"]
# ## From a model to a result
#
# You need one outcome and one held-out prediction for each row. `cross_val_predict` makes such predictions
# from any scikit-learn model. Our example is the [Cleveland table](07-replication.ipynb#The-patients).

# %% tags=["tutorial"]
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from woelib import datasets

# %% tags=["tutorial"]
heart = datasets.heart()
x, y = pd.get_dummies(heart.drop(columns="disease"), drop_first=True), heart["disease"]
model = make_pipeline(StandardScaler(), LogisticRegression())

predicted = cross_val_predict(model, x, y, cv=10, method="predict_proba")[:, 1]
example = woelib.evaluate(y, predicted)
print(f"Λ = {example.lambda_bits:.2f} bits")

# %% [markdown] tags=["tutorial"]
# A marker that is not a probability goes in as `score=`, with higher values for cases. To compare
# predictors, put them side by side in a table. With no file given, the rest of this chapter asks what
# the model adds to one reading from the exercise test, the depression of the ST segment.

# %% tags=["tutorial"]
table = pd.DataFrame({"disease": y, "ST depression": heart["st_depression"], "Model": predicted})

# %% tags=["hide-input"]
if not file and (outcome or probability or score):
    raise woelib.InputError("Columns are named, but no file. Add: -p file FILE")
if not file:
    outcome, probability, score, baseline = (
        "disease",
        ["Model"],
        ["ST depression"],
        baseline or "ST depression",
    )
models = woelib.evaluate_columns(
    file or table,
    outcome or None,
    probability,
    score,
    prior,
    baseline=baseline or None,
    case=None if case == "" else case,
    lower_is_case=lower_is_case,
    method=method,
    prevalence=prevalence,
    risk=risk,
    bayes_factor=bayes_factor,
)
# Figures of the first model have plain names; those of later ones end in -2, -3 and so on.
suffixes = {name: f"-{i}" if i > 1 else "" for i, name in enumerate(models.results, start=1)}

# %% [markdown]
# ## The answer

# %%
say(
    *(escape_markdown(summary.sentence(name, result)) for name, result in models.results.items()),
    *(f"> {escape_markdown(note)}" for note in (*models.notes(), summary.HELD_OUT)),
)

# %%
show_table(
    "your-data-summary",
    summary.rows(models.results),
    "The evaluation, with 95% intervals in brackets.",
)
if models.comparisons:
    rows = summary.comparison_rows(models.comparisons, models.baseline)
    show_table(
        "your-data-comparison",
        rows,
        f"Each predictor less {models.baseline}, with paired 95% intervals.",
    )

# %% [markdown]
# **Λ** is the expected weight of evidence for a row's true status. Each bit doubles the odds on the truth,
# so the typical Bayes factor is 2 to the power Λ. It describes the predictor *after recalibration*,
# which uses its ranks if its own scale fits badly. **C** is
# the chance that a case outranks a control.
#
# The crude Λ, the calibration line, the log-likelihood and **Cllr** judge probabilities *as given*, so a
# score has none of them. Cllr is the log-loss in bits with the two classes counted equally: 0 is perfect, and
# 1 is no better than saying nothing. Its minimum is what the best order-preserving recalibration would reach.
#
# ## Who falls where
#
# The less the two distributions overlap, the better the predictor. Rows to the right of the vertical line
# count as positive. The threshold's risk is a recalibrated one, so the predictor's own value there may differ.

# %%
for name, result in models.results.items():
    show_figure(
        "your-data-panels" + suffixes[name],
        plots.three_panels(result),
        f"""{name}: (a) the weight of evidence in cases and controls{"" if curves.densities(result).stems else ", with the crude densities dotted"}; (b) its
        cumulative distributions; (c) the model-based ROC curve. A Bayes factor of
        {significant(result.thresholds[0].bayes_factor)} is marked.""",
        "Three panels: the distributions in cases and controls, their cumulative curves, and the ROC curve.",
    )
    for number, threshold in enumerate(result.thresholds, start=1):
        caption = f"{name} at a {summary.threshold_title(threshold)}."
        show_table(
            f"your-data{suffixes[name]}-threshold-{number}",
            summary.threshold_rows(threshold),
            caption,
        )

# %% [markdown]
# The observed shares are plain counts. If a model-based share lies well outside the observed interval,
# the recalibration fits poorly there, and the count is the safer guide.
#
# ## Can the risks be taken at face value?
#
# If they can, the groups lie along the diagonal. A pattern flatter than the diagonal means that the
# predictions are too extreme.

# %%
for name, result in models.results.items():
    show_figure(
        "your-data-calibration" + suffixes[name],
        plots.calibration(result),
        f"{name}: the observed share of cases against {curves.calibrated_risk(result)}, in groups, with 95% intervals.",
        "Groups of rows as points with error bars, beside the diagonal of perfect calibration.",
    )

# %% [markdown]
# ## Is it worth using?
#
# Choose the risk above which you would act. A predictor is worth using there if its net benefit is higher
# than that of treating everyone, and of treating no one.

# %%
show_figure(
    "your-data-decision",
    plots.decision_curve(models.results),
    f"Model-based decision curves after recalibration, at a prevalence of {percent(result.prevalence)}.",
    "Net benefit against the risk threshold, for each predictor and for treating all or none.",
)

# %% [markdown] tags=["tutorial"]
# ## What to remember
#
# - Give held-out predictions. Nothing in the numbers can reveal that you did not.
# - The `prior` is the risk that the model started from. The `prevalence` is the risk where it will be used.
# - Report Λ with its interval, and the calibration slope beside it.
#
# **Where it stops.** Λ is that of the predictor after a simple recalibration, not the most that could be
# got from it. A marker for which both high and low values signal disease needs a model first. The
# intervals assume independent rows, and need at least ten in each class.
#
# ## Exercises

# %% tags=["tutorial"]
pulse = woelib.evaluate(y, score=heart["max_heart_rate"], lower_is_case=True)
exercise(
    1,
    "Evaluate the Cleveland column `max_heart_rate` as a score. Why is it refused at first?",
    f"""Patients with disease reach a *lower* heart rate, and the library never flips a score silently. With
    `lower_is_case=True` it gives {pulse.lambda_bits:.2f} bits.""",
)
(rare,) = woelib.evaluate(y, predicted, prevalence=0.05).thresholds
exercise(
    2,
    "The example's model is to be used where the prevalence is 5%. What risk does a Bayes factor of 4 mean there? Does Λ change?",
    f"""It means a risk of {percent(rare.risk)}, where in the sample it meant {percent(example.thresholds[0].risk)}.
    The reported Λ does not change: the prevalence moves risks and predictive values, not weights. To average
    over the new population instead, mix Λ in cases and Λ in controls by 5% and 95%.""",
)
timid = woelib.evaluate(y, woelib.probability(woelib.odds(predicted) ** 0.5))
exercise(
    3,
    "Make the example's predictions timid, by halving their log odds. Which measures notice?",
    f"""C stays at {fixed(timid.crude_c.value, 3)}, and Λ at {fixed(timid.lambda_bits.value)} bits. But the
    calibration slope goes from {fixed(example.calibration_slope)} to {fixed(timid.calibration_slope)}, and Cllr from
    {fixed(example.cllr)} to {fixed(timid.cllr)}. The evidence is still there; the risks no longer state it.""",
)

# %% [markdown] tags=["tutorial"]
# **Sources.** Λ and the three panels follow [McKeigue (2019)](bibliography.md#mckeigue-2019). The default
# estimator is [our own](06-cleveland.ipynb#An-interval).
