"""Print each measurement's repeatability, and its agreement with experts' masks."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import click
import numpy as np

from cupdisc.analysis.agreement import icc, limits_of_agreement, repeatability_limit
from cupdisc.cli.options import model_option
from cupdisc.core.outlines import Outlines
from cupdisc.inference.model import load_model
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case, find_cases
from cupdisc.io.labels import read_label
from cupdisc.study.drawings import measured
from scripts.experiments.records import markdown
from scripts.research_data import cases_in, data_option, eye_in_name, of_good_photos

RATIOS = ("vcdr", "hcdr", "area_cdr", "narrowest_rim_ratio", "disc_ovality")
QUADRANTS = [f"rim_{name}_px" for name in ("inferior", "superior", "nasal", "temporal")]
OTHERS = ("disc_axis_deg", "disc_torsion_deg", "disc_fovea_distance_dd", "disc_fovea_angle_deg")
POOLED = ("rim_clock", "rim_fovea_clock")
RULES = ("isnt_rule", "ist_rule", "is_rule")

Pairs = Sequence[Sequence[Mapping[str, Any]]]


@click.command(help=__doc__)
@data_option
@model_option
def main(data: Path, model: str) -> None:
    loaded, eyes = load_model(model), defaultdict(list)
    for case in find_cases(data / "mexico", masks_optional=True):
        eyes[case.name.split("_")[0], eye_in_name(case.name)].append(case)
    repeated = {case.name: eye for eye, cases in eyes.items() if len(cases) > 1 for case in cases}
    cases, photos = (
        [case for each in eyes.values() for case in each if case.name in repeated],
        defaultdict(list),
    )
    for name, values in of_good_photos(loaded, cases, lambda case, result: (case.name, _values(result))):
        if values.get("eye") == repeated[name][1]:
            photos[repeated[name]].append(values)
    repeats = [each[:2] for each in photos.values() if len(each) > 1]

    def with_truth(case: Case, result: Segmentation) -> list[dict[str, Any]]:
        return [_values(result), _values(result, Outlines.of_mask(read_label(case.labels, None)))]

    labelled = [*cases_in(data, "drishti/test", "test"), *cases_in(data, "refuge-canon", "test")]
    truths = of_good_photos(loaded, labelled, with_truth)
    rows = [
        [f"`{name.replace('_px', '')}`", *_repeatability(repeats, name), *_agreement(truths, name)]
        for name in (*RATIOS, *QUADRANTS, *POOLED, *OTHERS)
    ]
    header = [
        "",
        f"{len(repeats)} repeats: 95% limit",
        "ICC",
        f"{len(truths)} experts' masks: bias",
        "95% limits",
        "ICC",
    ]
    click.echo(markdown(header, rows))
    header = [
        "",
        "Holds, fails, open: model",
        "The same for experts",
        "Opposite to the experts'",
        "Opposite in a repeat",
    ]
    click.echo(markdown(header, [_rule(repeats, truths, name) for name in RULES]))

    differences, marked = [second["vcdr"] - first["vcdr"] for first, second in repeats], []
    for seed in range(1000):
        fitted, others = np.array_split(random.Random(seed).sample(differences, len(differences)), 2)
        marked.append(np.mean(np.abs(others) > repeatability_limit(fitted)))
    click.echo(
        f"With the limit from half of the eyes, the other half's pairs are marked in {np.mean(marked):.1%}"
    )


def _values(result: Segmentation, outlines: Outlines | None = None) -> dict[str, Any]:
    """With the quadrants in disc diameters."""
    values = measured(
        outlines or result.outlines, eye=result.measurements.eye, pixel_size=None, fovea=result.fovea
    )
    diameter = (values["disc_height_px"] + values["disc_width_px"]) / 2
    return values | {name: values[name] / diameter for name in QUADRANTS if name in values}


def _ratings(pairs: Pairs, name: str) -> np.ndarray:
    columns = [f"{name}_{hour:02}_dd" for hour in range(1, 13)] if name in POOLED else [name]
    ratings = np.array([[each.get(column, np.nan) for each in pair] for pair in pairs for column in columns])
    ratings = ratings[~np.isnan(ratings).any(axis=1)]
    if name.endswith("_deg"):  # an axis is the same after half a turn
        ratings[:, 1] = ratings[:, 0] + (ratings[:, 1] - ratings[:, 0] + 90) % 180 - 90
    return ratings


def _repeatability(pairs: Pairs, name: str) -> list[str]:
    ratings = _ratings(pairs, name)
    return [f"{repeatability_limit(ratings[:, 0] - ratings[:, 1]):.2g}", f"{icc(ratings):.2f}"]


def _agreement(pairs: Pairs, name: str) -> list[str]:
    if name.startswith("disc_fovea"):  # the experts marked none
        return ["", "", ""]
    ratings, digits = _ratings(pairs, name), 0 if name.endswith("_deg") else 3
    low, bias, high = (f"{each:+.{digits}f}" for each in limits_of_agreement(ratings[:, 0] - ratings[:, 1]))
    return [bias, f"{low} to {high}", f"{icc(ratings):.2f}"]


def _rule(repeats: Pairs, truths: Pairs, name: str) -> list[str]:
    shares = (
        ", ".join(
            f"{np.mean([pair[at].get(name) is verdict for pair in truths]):.0%}"
            for verdict in (True, False, None)
        )
        for at in (0, 1)
    )
    opposite = (
        np.mean([{each.get(name) for each in pair} == {True, False} for pair in pairs])
        for pairs in (truths, repeats)
    )
    return [f"`{name}`", *shares, *(f"{share:.0%}" for share in opposite)]


if __name__ == "__main__":
    main()
