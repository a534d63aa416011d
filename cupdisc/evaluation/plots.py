"""The plots of `cupdisc evaluate`."""

import base64
import io
from collections.abc import Callable
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cupdisc.analysis.agreement import limits_of_agreement
from cupdisc.evaluation.summary import Evaluation

_DISC, _CUP = "#00875a", "#2962ff"


def evaluation_plots(evaluation: Evaluation) -> dict[str, str]:
    """The plots that its scores allow, by title, as data URLs of SVG pictures."""
    paired = ~np.isnan(evaluation.column("vcdr_bias"))
    plots = {
        "Dice": _dice if evaluation.scores else None,
        "Bland-Altman plot of vCDR": _bland_altman if paired.sum() > 1 else None,
        "ROC curve of vCDR for glaucoma": _roc if evaluation.roc else None,
    }
    return {
        title: draw_plot(title, partial(plot, evaluation=evaluation)) for title, plot in plots.items() if plot
    }


def draw_plot(title: str, plot: Callable[[Axes], None]) -> str:
    """As the data URL of an SVG picture."""
    figure = Figure(figsize=(4.2, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.set_title(title, fontsize=11)
    axes.spines[["top", "right"]].set_visible(False)
    plot(axes)
    content = io.BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(content.getvalue()).decode()


def _dice(axes: Axes, evaluation: Evaluation) -> None:
    for part, colour in (("disc", _DISC), ("cup", _CUP)):
        dice = evaluation.column(f"{part}_dice")
        dice = np.sort(dice[~np.isnan(dice)])
        if len(dice):
            rank = 100 * (np.arange(len(dice)) + 0.5) / len(dice)
            axes.plot(rank, dice, ".-", color=colour, markersize=4, label=f"{part}, mean {dice.mean():.3f}")
    axes.set(xlabel="Photos from worst to best, %", ylabel="Dice", xlim=(-2, 102), ylim=(None, 1.005))
    axes.legend(loc="lower right", frameon=False)


def _bland_altman(axes: Axes, evaluation: Evaluation) -> None:
    bland_altman(axes, found=evaluation.column("vcdr"), true=evaluation.column("true_vcdr"))


def bland_altman(axes: Axes, *, found: np.ndarray, true: np.ndarray, reach: float | None = None) -> None:
    """With `reach`, the differences are shown that far either way, so that plots can be compared."""
    paired = ~np.isnan(found - true)
    found, true = found[paired], true[paired]
    if reach:
        axes.set_ylim(-reach, reach)
    axes.plot((found + true) / 2, found - true, ".", color=_CUP, alpha=0.6)
    for level, style in zip(limits_of_agreement(found - true), ("--", "-", "--"), strict=True):
        axes.axhline(level, color="0.3", linestyle=style, linewidth=1)
        axes.text(1.01, level, f"{level:+.3f}", transform=axes.get_yaxis_transform(), va="center", fontsize=9)
    axes.set(xlabel="vCDR, mean of model and truth", ylabel="vCDR, model minus truth", xlim=(0, 1))


def _roc(axes: Axes, evaluation: Evaluation) -> None:
    assert evaluation.roc
    axes.plot([0, 1], [0, 1], ":", color="0.6")
    axes.plot(*evaluation.roc.curve(), color=_CUP, label=f"AUC {evaluation.roc.auc:.3f}")
    axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
    axes.legend(loc="lower right", frameon=False)
