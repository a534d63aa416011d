"""What an adaptation has bought, as text and as plots. They name no photo, so they stay with the model."""

import math
from collections.abc import Mapping
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from cupdisc.evaluation.plots import bland_altman, draw_plot
from cupdisc.evaluation.summary import CUP_SIZES
from cupdisc.training.adaptation.cross_validation import UNCHANGED, CrossValidation
from cupdisc.training.adaptation.survey import View, gradable, vcdr_of

_TITLES = {"disc_dice": "disc Dice", "cup_dice": "cup Dice", "vcdr_error": "vCDR error"}
_SIZE_TITLES = {"small": "under 0.4", "middling": "0.4 to 0.7", "large": "0.7 and above"}
_BEFORE, _AFTER = "0.6", "#2962ff"


def headline(validation: CrossValidation) -> str:
    if validation.best == UNCHANGED:
        return "No gain is clear, so the outlines stay those of the starting model."
    before, after = (validation.ways[way] for way in (UNCHANGED, validation.best))
    changes = [
        f"{title} from {before.mean(name):.3f} to {after.mean(name):.3f}"
        for name, title in _TITLES.items()
        if not math.isnan(before.mean(name))
    ]
    return f"On held-out photos, {validation.best} takes {', '.join(changes)}."


def describe_ways(validation: CrossValidation) -> str:
    lines = [_row("On held-out photos", *_TITLES.values())]
    for way, held_out in validation.ways.items():
        means = (held_out.mean(name) for name in _TITLES)
        lines.append(_row(way, *means) + ("   chosen" if way == validation.best else ""))
    if validation.best == UNCHANGED:
        return "\n".join(lines)
    before, after = (validation.ways[way] for way in (UNCHANGED, validation.best))
    expected = []
    for title, name in (("disc", "disc_dice"), ("cup", "cup_dice")):
        if len(gain := (after[name] - before[name])[~np.isnan(before[name])]) > 1:
            spread = gain.std(ddof=1) / math.sqrt(len(gain))
            expected.append(f"{title} {gain.mean():+.3f} (standard error {spread:.3f})")
    return "\n".join([*lines, f"Expected gain in Dice: {', '.join(expected)}."])


def describe_sizes(validation: CrossValidation) -> str:
    """Bias is the model minus the person."""
    both = [validation.ways[way] for way in (UNCHANGED, validation.best)]
    truth = both[0]["true_vcdr"]
    lines = [_row("By the vCDR as drawn", "photos", "error before", "after", "bias before", "after")]
    bands = {_SIZE_TITLES[size]: limits for size, limits in CUP_SIZES.items()} | {"all": (0, math.inf)}
    for title, (least, most) in bands.items():
        if (inside := (least <= truth) & (truth < most)).any():
            errors = (float(each["vcdr_error"][inside].mean()) for each in both)
            biases = (f"{np.nanmean(each['vcdr_bias'][inside]):+.3f}" for each in both)
            lines.append(_row(title, str(inside.sum()), *errors, *biases))
    return "\n".join(lines) if len(lines) > 1 else ""


def describe_study(before: Mapping[str, View], after: Mapping[str, View], *, sampled_from: int) -> str:
    """`sampled_from` is 0 where all photos were read."""
    names = gradable(before)
    sample = f", in a random sample of the study's {sampled_from}" if sampled_from else ""
    lines = [
        f"vCDR of the {len(names)} gradable photos{sample}:",
        _row("", "mean", "median", "quartiles", "0.7 and above", "status ok"),
    ]
    for title, views in (("before", before), ("after", after)):
        vcdr, ok = vcdr_of(views, names), sum(view.is_ok for view in views.values())
        lower, median, upper = np.quantile(vcdr, (0.25, 0.5, 0.75))
        quartiles = f"{lower:.2f}, {upper:.2f}"
        lines.append(_row(title, vcdr.mean(), median, quartiles, str(np.sum(vcdr >= 0.7)), str(ok)))
    return "\n".join(lines)


def plots_of(
    validation: CrossValidation | None, before: Mapping[str, View], after: Mapping[str, View]
) -> dict[str, str]:
    """By title, as data URLs."""

    def distribution(axes: Axes) -> None:
        old, new = (vcdr_of(views, gradable(before)) for views in (before, after))
        bins = np.linspace(0, 1, 21).tolist()
        axes.hist(old, bins, color=_BEFORE, alpha=0.6, label="before")
        axes.hist(new, bins, color=_AFTER, histtype="step", linewidth=2, label="after")
        axes.set(xlabel="vCDR", ylabel="Gradable photos")
        axes.legend(frameon=False)

    plots = {}
    if validation and np.sum(~np.isnan(validation.ways[UNCHANGED]["vcdr_bias"])) > 1:
        ways = {"before": validation.ways[UNCHANGED], "after": validation.ways[validation.best]}
        reach = 2.2 * max(np.nanmax(np.abs(each["vcdr_bias"])) for each in ways.values()) + 0.01
        for title, each in ways.items():
            plot = partial(bland_altman, found=each["vcdr"], true=each["true_vcdr"], reach=reach)
            plots[f"Held-out Bland-Altman plot, {title}"] = plot
    return {
        title: draw_plot(title, plot) for title, plot in (plots | {"The study's vCDR": distribution}).items()
    }


def _row(title: str, *cells: str | float) -> str:
    texts = (cell if isinstance(cell, str) else "-" if math.isnan(cell) else f"{cell:.3f}" for cell in cells)
    return f"{title:20}" + "".join(f"{text:>14}" for text in texts)
