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

# %% [markdown]
# # One forecast, different priors
#
# A model forecasts an epidemic of Fusarium head blight in wheat. Should the grower believe it? The
# same forecast can be nearly decisive in one region and more often wrong than right in another. How
# can that be, if the evidence is the same?
#
# This chapter follows [Hughes (2017)](bibliography.md#hughes-2017). You will build his three tables,
# derive his ten equations, and draw the figure that answers the question.

# %% tags=["parameters"]
sensitivity = 0.30 / 0.36  # Pr(P₁|E₁)
specificity = 0.54 / 0.64  # Pr(P₂|E₂)
priors = [0.36, 0.05, 0.85]  # Pr(E₁), one for each scenario

# %% tags=["hide-input"]
import numpy as np

import woelib
from woelib import checks, plots
from woelib.notebook import begin, exercise, explore, say, show_figure, show_table
from woelib.papers import hughes
from woelib.text import fixed, moves, percent, series, significant

begin()
sensitivity = checks.proportion("sensitivity", sensitivity)
specificity = checks.proportion("specificity", specificity)
priors = checks.proportions("priors", priors, most=8)
paper = (hughes.PREDICTOR.sensitivity, hughes.PREDICTOR.specificity)
as_printed = priors == list(hughes.SCENARIOS.values()) and np.allclose(
    (sensitivity, specificity), paper
)
scenarios = hughes.SCENARIOS if as_printed else {f"{prior:.12g}": prior for prior in priors}
rates = f"Sensitivity {significant(sensitivity)}, specificity {significant(specificity)}."


def credit(what):
    return (
        f"This reproduces {what} of Hughes (2017)." if as_printed else f"Your own inputs. {rates}"
    )


# %% [markdown]
# ## Count first
#
# E₁ is an epidemic, or more generally a need for treatment, and E₂ is its absence. P₁ is a prediction
# of an epidemic, and P₂ a prediction of none. Picture 100 crops in the first scenario.

# %%
prior = priors[0]
epidemics, quiet = 100 * prior, 100 * (1 - prior)
hits, false_alarms = epidemics * sensitivity, quiet * (1 - specificity)

# %%
say(
    """
    Hughes takes a predictor from [De Wolf, Madden and Lipps (2003)](bibliography.md#de-wolf-2003), and
    three scenarios from [Madden (2006)](bibliography.md#madden-2006). In scenario A the prior Pr(E₁) is
    0.36. In B epidemics are rare, at 0.05, and in D they are the rule, at 0.85.
    """
    if as_printed
    else f"These inputs are your own, so the numbers below are not the paper's. {rates}",
    sensitivity + specificity <= 1
    and "This predictor is no better than chance, so its warnings do not speak for an epidemic.",
    f"""
    Of the 100 crops, {significant(epidemics)} have an epidemic, and the model predicts
    {significant(hits)} of those. It also raises {significant(false_alarms)} false alarms among the other
    {significant(quiet)}. So {significant(hits)} of its {significant(hits + false_alarms)} warnings come
    true: {percent(hits / (hits + false_alarms))}.
    """,
)

# %% [markdown]
# ## The three tables
#
# Divide such counts by their total and you have a **prediction-realization table**. It holds joint
# probabilities inside, where ∩ means "and", and their sums on the margins.

# %%
show_table(
    "hughes-table-1",
    [
        ["Prediction", "Realization E₁", "Realization E₂", "Row sum"],
        ["P₁", "Pr(P₁∩E₁)", "Pr(P₁∩E₂)", "Pr(P₁)"],
        ["P₂", "Pr(P₂∩E₁)", "Pr(P₂∩E₂)", "Pr(P₂)"],
        ["Column sum", "Pr(E₁)", "Pr(E₂)", "1"],
    ],
    "The prediction-realization table, laid out as Table 1 of Hughes (2017).",
)

# %% [markdown]
# The library fills it in for any prior. Here is the first scenario.

# %%
test = woelib.BinaryTest(sensitivity=sensitivity, specificity=specificity)
print(test.table(prior).round(3))

# %% [markdown]
# The next table lists those eight numbers for every scenario.

# %%
columns = f"The columns are {'scenarios' if as_printed else 'the priors'} {series(scenarios)}."
caption = f"Joint and marginal probabilities. {columns} {credit('Table 2')}"
show_table("hughes-table-2", hughes.table_2(test, scenarios), caption, 3, digits=15)

# %% [markdown]
# Dividing a cell by its *column* sum gives a property of the predictor, such as the sensitivity
# Pr(P₁|E₁). Dividing it by its *row* sum gives what a grower wants to know, such as Pr(E₁|P₁). As you read the rows
# below, ask which kind each is.

# %%
caption = f"Conditional probabilities and likelihood ratios. {columns} {credit('Table 3')}"
show_table("hughes-table-3", hughes.table_3(test, scenarios), caption, 3, digits=15)

# %%
say(f"""
    The first six rows do not depend on the prior; the last four do. After a warning, the risk of an
    epidemic {series(moves(p, test.posterior(p)) for p in sorted(priors))}. LR(+) is
    {fixed(test.lr_positive, 3)} whatever the prior.
""")

# %% [markdown]
# ## Do not round the inputs
#
# The paper prints a sensitivity of 0.833 and a specificity of 0.844. Start from those, and its tables
# do not come out. They come out only from the cells of scenario A: 0.30/0.36 and 0.54/0.64.

# %%
exact = woelib.BinaryTest(sensitivity=0.30 / 0.36, specificity=0.54 / 0.64)
rounded = woelib.BinaryTest(sensitivity=0.833, specificity=0.844)
print(f"LR(+) is {exact.lr_positive:.3f} exactly, and {rounded.lr_positive:.3f} after rounding")

# %%
differ = sum(
    int((table(exact).round(3) != table(rounded).round(3)).sum().sum())
    for table in (hughes.table_2, hughes.table_3)
)
say(f"""
    Rounding changes {differ} of the 54 cells in the paper's Tables 2 and 3. A likelihood ratio divides
    by a small number, which magnifies any error in it. Round once, at the end. Note too that these
    cells are probabilities, not counts. No sample size is given, so we can attach no interval.
""")

# %% [markdown]
# ## The equations
#
# A row sum is the sum of its two cells, and each cell is a likelihood times a prior. That gives the
# two **predictive values**, the chances that each prediction comes true. The equations are
# numbered as in the paper.
#
# $$\Pr(E_1 \mid P_1) = \frac{\Pr(P_1 \mid E_1)\Pr(E_1)}{\Pr(P_1 \mid E_1)\Pr(E_1) + \Pr(P_1 \mid E_2)\Pr(E_2)} \qquad (1)$$
#
# $$\Pr(E_2 \mid P_2) = \frac{\Pr(P_2 \mid E_2)\Pr(E_2)}{\Pr(P_2 \mid E_2)\Pr(E_2) + \Pr(P_2 \mid E_1)\Pr(E_1)} \qquad (2)$$

# %%
e1 = np.linspace(0.01, 0.99, 99)  # We check every equation at 99 priors.
e2 = 1 - e1
ppv = sensitivity * e1 / (sensitivity * e1 + (1 - specificity) * e2)  # (1)
npv = specificity * e2 / (specificity * e2 + (1 - sensitivity) * e1)  # (2)

assert np.allclose(ppv, test.posterior(e1, positive=True))
assert np.allclose(npv, 1 - test.posterior(e1, positive=False))

# %% [markdown]
# Divide each equation by its complement. The long denominator cancels, and leaves the odds form, with
# LR(+) = Pr(P₁|E₁)/Pr(P₁|E₂) and LR(−) = Pr(P₂|E₁)/Pr(P₂|E₂). Both ratios have E₁ on top, so the
# odds on E₂ are *divided* by them.
#
# $$\text{odds}(E_1 \mid P_1) = \text{odds}(E_1) \times \text{LR}(+) \qquad (3)$$
#
# $$\text{odds}(E_2 \mid P_2) = \text{odds}(E_2) \,/\, \text{LR}(-) \qquad (4)$$

# %%
assert np.allclose(woelib.odds(ppv), woelib.odds(e1) * test.lr_positive)  # (3)
assert np.allclose(woelib.odds(npv), woelib.odds(e2) / test.lr_negative)  # (4)


# %% [markdown]
# Take logarithms to base 10, so that the weights are in hartleys. Equations 5 and 6 are for
# predictions that come true. The log odds on one outcome are minus the log odds on the other, so
# changing every sign gives 7 and 8, for predictions that do not.
#
# $$\log_{10} \text{odds}(E_1 \mid P_1) = \log_{10} \text{odds}(E_1) + \log_{10} \text{LR}(+) \qquad (5)$$
#
# $$\log_{10} \text{odds}(E_2 \mid P_2) = \log_{10} \text{odds}(E_2) - \log_{10} \text{LR}(-) \qquad (6)$$
#
# $$\log_{10} \text{odds}(E_1 \mid P_2) = \log_{10} \text{odds}(E_1) + \log_{10} \text{LR}(-) \qquad (7)$$
#
# $$\log_{10} \text{odds}(E_2 \mid P_1) = \log_{10} \text{odds}(E_2) - \log_{10} \text{LR}(+) \qquad (8)$$

# %%
def log_odds(p):
    return np.log10(p / (1 - p))


up, down = np.log10(test.lr_positive), np.log10(test.lr_negative)
assert np.allclose(log_odds(ppv), log_odds(e1) + up)  # (5)
assert np.allclose(log_odds(npv), log_odds(e2) - down)  # (6)
assert np.allclose(log_odds(1 - npv), log_odds(e1) + down)  # (7)
assert np.allclose(log_odds(1 - ppv), log_odds(e2) - up)  # (8)

# %% [markdown]
# So the posterior is an S-shaped, or *logistic*, function of log prior odds plus weight. That is the
# curve of [the first chapter](01-start.ipynb#Weights-add).
#
# ## The two parts of a weight
#
# Clinicians find it puzzling that one likelihood ratio moves different priors by different amounts
# ([Langlotz 2003](bibliography.md#langlotz-2003)). Hughes explains it by splitting the weight in two.
# The **information content** of a prediction about an outcome is the logarithm of the factor on that
# outcome's *probability*:
#
# $$I(E_j; P_i) = \log_{10} \frac{\Pr(E_j \mid P_i)}{\Pr(E_j)}$$
#
# For a useful predictor it is positive when the prediction is right, and negative when it is wrong.
# By Bayes' theorem it also equals the logarithm of Pr(Pᵢ|Eⱼ)/Pr(Pᵢ). Subtract the value for E₂ from
# that for E₁, and Pr(Pᵢ) cancels, taking the prior with it:
#
# $$I(E_1; P_1) - I(E_2; P_1) = \log_{10} \text{LR}(+) \qquad (9)$$
#
# $$I(E_1; P_2) - I(E_2; P_2) = \log_{10} \text{LR}(-) \qquad (10)$$

# %%
assert np.allclose(np.log10(ppv / e1) - np.log10((1 - ppv) / e2), up)  # (9)
assert np.allclose(np.log10((1 - npv) / e1) - np.log10(npv / e2), down)  # (10)
assert np.allclose(np.log10(ppv / e1), test.information(e1, event=True, positive=True))

# %% [markdown]
# In each panel of the figure, watch the vertical gap between the two curves as the prior changes.
# The horizontal axis is the prior of the outcome that was predicted, so it is Pr(E₂) in panel (b).

# %%
axes = plots.panels("P₁ predictions", "P₂ predictions", height=24)
plots.information(test, priors, positive=True, ax=axes[0])
plots.information(test, priors, positive=False, ax=axes[1])
show_figure(
    "hughes-figure-1",
    axes,
    f"""The information content of (a) a prediction of an epidemic and (b) a prediction of none, about
    E₁ (solid) and E₂ (long dashes). The solid curve less the dashed one is the log likelihood ratio
    (short dashes). Dots and circles mark Pr(E₁) = {series(map(significant, sorted(priors)))}.
    {credit("Figure 1")}""",
    "Two panels, each with two curves of information against the prior that keep a constant "
    "vertical distance, and a level line at the log likelihood ratio.",
)

# %%
caption = f"The values marked in the figure, in hartleys. {columns}"
show_table("hughes-information", hughes.information_table(test, scenarios), caption, 3, digits=12)

# %%
say(f"""
    The gap never changes. It is the weight of evidence for an epidemic: {fixed(up, 3)} hartleys in
    panel (a) and {fixed(down, 3)} in panel (b). What changes is how it is shared. At an extreme prior
    nearly all of it goes to the unlikely outcome, because a probability near 1 has little room to move by
    any factor. The next figure measures the two shares at one prior.
""")

# %%
ax = plots.information(test, positive=True)


def at_prior(prior):
    parts = [test.information(prior, event=event, positive=True) for event in (True, False)]
    ax.plot([prior, prior], parts, color="0.3", linestyle="-", label="The gap")
    plots.point(ax, [prior, prior], parts, "Its ends", named=False)
    return {
        "Prior": significant(prior),
        "Pr(E₁|P₁)": significant(test.posterior(prior)),
        "I(E₁;P₁)": fixed(parts[0], 3),
        "I(E₂;P₁)": fixed(parts[1], 3),
        "Difference, hartleys": fixed(parts[0] - parts[1], 3),
    }


explore(
    "hughes-gap",
    ax,
    at_prior,
    np.arange(2, 100, 2) / 100,
    prior,
    f"The weight of a warning, as a bar that keeps its length at any prior. The prior is at first {significant(prior)}. {rates}",
    "Panel (a) again, with a vertical bar that joins the two curves at the chosen prior.",
)

# %% [markdown]
# ## What to remember
#
# - Sensitivity, specificity and likelihood ratios describe the predictor. Predictive values describe
#   the predictor *in one setting*.
# - A weight is the difference between two information contents. The prior moves both, and leaves
#   the difference alone.
# - Calculate from unrounded inputs.
#
# **Where it stops.** We held sensitivity and specificity fixed as the prior changed. In a new region
# the varieties, the weather and the pathogen may all differ, so a predictor must be checked again.
#
# ## Exercises

# %%
exercise(
    1,
    "Use the paper's predictor where Pr(E₁) is 0.2. What is the risk after each prediction?",
    f"""The prior odds are 0.25. Multiply by {fixed(exact.lr_positive, 3)} or by
    {fixed(exact.lr_negative, 3)}, and turn back into a probability: {percent(exact.posterior(0.2))}
    after P₁, and {percent(exact.posterior(0.2, positive=False))} after P₂.""",
)
exercise(
    2,
    "In the paper's scenario D the prior is 0.85. The model predicts no epidemic. Should the grower relax?",
    f"""No. The risk falls only to {percent(exact.posterior(0.85, positive=False))}, so an epidemic is
    still more likely than not. The prior log odds are {fixed(woelib.log_odds(0.85, "hartleys"), 3)}
    hartleys, and the prediction weighs {fixed(exact.weight(False, "hartleys"), 3)}.""",
)
half = 1 / (1 + np.sqrt(exact.lr_positive))
exercise(
    3,
    "At what prior is the weight of the paper's P₁ shared equally, so that I(E₁;P₁) = −I(E₂;P₁)?",
    f"""Pr(E₁) must grow by the factor √LR(+) while Pr(E₂) shrinks by it. That happens at a prior of
    1/(1 + √LR(+)) = {fixed(half, 3)}, where the posterior is {fixed(exact.posterior(half), 3)}. The
    step then straddles even odds, so this is also where the risk moves furthest.""",
)

# %% [markdown]
# **Sources.** [Hughes (2017)](bibliography.md#hughes-2017), Tables 1 to 3, equations 1 to 10 and Figure 1.
