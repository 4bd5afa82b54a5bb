"""Pictures of an evaluation, by either estimator."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes
from matplotlib.font_manager import FontProperties, findfont, get_font

from woelib.bayes import weight
from woelib.decisions import net_benefit
from woelib.evaluation import Evaluation, curves
from woelib.plots.binary import roc_axes, tangent
from woelib.plots.canvas import GREY, axes_or_new, look, panels, thin
from woelib.plots.labels import label
from woelib.plots.marks import curve, guide, observed, point, set_axis, source
from woelib.text import percent, significant
from woelib.units import BIT

CLASSES = ("Cases", "Controls")
WEIGHT = "Weight W (bits)"


def _threshold(ax: Axes, result: Evaluation) -> None:
    factor = result.thresholds[0].bayes_factor
    guide(ax, f"Bayes factor {significant(factor)}", x=weight(factor), named=False)


def densities(
    result: Evaluation, *, model: bool = True, crude: bool = True, ax: Axes | None = None
) -> Axes:
    """The distribution of W in cases and controls: model-based, and crude as dots.

    A predictor with few distinct values is drawn as stems.
    """
    ax = axes_or_new(ax)
    found = curves.densities(result)
    for number, name in enumerate(CLASSES):
        style, heights = look(number), (found.model if model else found.crude)[number]
        if found.stems:
            # Side by side, so that neither class hides the other.
            x = found.bits + (0.012, -0.012)[number] * (np.ptp(found.bits) + 2)
            ax.vlines(x, 0, heights, **style)
            line = point(
                ax, x, heights, name, named=False, marker="os"[number], color=style["color"]
            )
            source(line, found.bits, heights)
            continue
        peak = float(np.argmax(heights) / len(heights))
        curve(ax, found.bits, heights, name, peak, **style)
        if model and crude:
            style |= {"linestyle": ":", "linewidth": 1.8 * thin(), "zorder": 1}
            ax.plot(found.bits, found.crude[number], label=f"{name}, crude", **style)
    ax.margins(x=0.12 if found.stems else 0)
    ax.set_ylim(0, (1.5 if found.stems else 1.15) * ax.get_ylim()[1])
    if found.stems:
        ax.legend(loc="upper left", borderaxespad=0, borderpad=0.1, handletextpad=0)
    set_axis(ax.xaxis, WEIGHT)
    set_axis(ax.yaxis, "Share of the class" if found.stems else "Density (per bit)")
    return ax


def cumulative(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """The model-based shares of cases and controls at or below each weight."""
    ax = axes_or_new(ax)
    bits = curves.weight_grid(result)
    shares = result.distribution.shares_below(bits * BIT)
    for number, name in enumerate(CLASSES):
        curve(ax, bits, shares[number], name, 0.7, **look(number))
    _threshold(ax, result)
    below = result.thresholds[0].cases_below
    label(guide(ax, "Cases below the threshold", y=below, named=False), percent(below, 2), at=1)
    ax.set_ylim(-0.02, 1.02)
    ax.margins(x=0)
    set_axis(ax.xaxis, WEIGHT)
    set_axis(ax.yaxis, "Share at or below W")
    return ax


def roc(result: Evaluation, *, crude: bool = False, ax: Axes | None = None) -> Axes:
    """The model-based ROC curve, and its tangent at the first threshold."""
    ax = roc_axes(ax)
    rates = np.linspace(0, 1, curves.POINTS) ** 2
    lines = ax.plot(rates, result.distribution.sensitivity(rates), label="Model-based", **look(0))
    if crude:
        # The two curves run together, so they need a key.
        lines += ax.plot(rates, result.predictions.sensitivity(rates), label="Crude", **look(1))
        ax.legend(handles=lines, loc="lower right")
    threshold = result.thresholds[0]
    tangent(ax, 1 - threshold.controls_below, 1 - threshold.cases_below, threshold.bayes_factor)
    return ax


def three_panels(result: Evaluation) -> list[Axes]:
    """McKeigue's figure: the densities of W, their cumulative distributions and the ROC curve."""
    axes = panels("Densities", "Cumulative", "ROC curve")
    _threshold(densities(result, ax=axes[0]), result)
    cumulative(result, ax=axes[1])
    roc(result, ax=axes[2])
    # The poster's axis is specificity, reversed. The curve's shape is the same.
    axes[2].set_xticks([0, 0.5, 1], ["1", "0.5", "0"])
    axes[2].set_xlabel("Specificity (reversed)")
    for line in axes[2].lines:
        source(line, 1 - np.asarray(line.get_xdata()), line.get_ydata())
    return axes


def calibration(result: Evaluation, *, ax: Axes | None = None) -> Axes:
    """The observed share of cases against the predicted risk, in groups, with 95% intervals."""
    ax = axes_or_new(ax)
    risks, shares = zip(*curves.calibration(result), strict=True)
    top = min(1, 1.1 * max(*risks, *(share.high or 0 for share in shares)))
    curve(ax, [0, top], [0, top], "Ideal", 0.8, color=GREY, linewidth=thin(), linestyle="--")
    observed(ax, risks, shares, "Groups of rows")
    ax.set(xlim=(-0.02 * top, 1.02 * top), ylim=(-0.02 * top, 1.02 * top))
    set_axis(ax.xaxis, "Recalibrated risk" if result.rows.is_score else "Predicted risk", "percent")
    set_axis(ax.yaxis, "Observed share of cases", "percent")
    return ax


def decision_curve(results: Mapping[str, Evaluation], *, ax: Axes | None = None) -> Axes:
    """The net benefit of each recalibrated model, beside treating everyone and no one."""
    ax = axes_or_new(ax)
    prevalence = next(iter(results.values())).prevalence
    risks = np.linspace(0, min(0.99, 10 * prevalence), 100)[1:]
    font = get_font(findfont(FontProperties()))
    for number, (name, result) in enumerate(results.items()):
        if not all(font.get_char_index(ord(char)) for char in name):
            name = f"Predictor {number + 1}"
        curve(ax, risks, curves.decision_curve(result, risks), name, **look(number))
    everyone = net_benefit(1, 0, prevalence, risks)
    curve(ax, risks, everyone, "Treat all", color=GREY, linewidth=thin(), linestyle="-")
    guide(ax, "Treat none", y=0)
    ax.set(xlim=(0, risks[-1]), ylim=(-0.2 * prevalence, 1.1 * prevalence))
    set_axis(ax.xaxis, "Risk threshold", "percent")
    set_axis(ax.yaxis, "Net benefit per head")
    return ax
