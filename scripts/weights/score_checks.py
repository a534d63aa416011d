"""Print the figures of the checks in docs/results.md, from test photos."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import cv2
import numpy as np
from PIL import Image

from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import ellipse_window
from cupdisc.core.threads import map_in_threads
from cupdisc.evaluation.scores import label_for, score
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case
from cupdisc.io.labels import read_label
from scripts.experiments.beal_runs import Experiment, tables_option
from scripts.experiments.records import markdown
from scripts.research_data import cases_in, data_option, eye_in_name, of_good_photos
from scripts.weights.left_out import left_out_cameras

SETS = ("drishti/test", "refuge-canon", "palm", "idrid", "acrima", "mexico")
BLURS = (0.015, 0.03, 0.06)  # the Gaussian's deviation, in disc diameters
GAINS = (0.4, 0.2, 0.05)
BAD_DICE = 0.7


@click.command(help=__doc__)
@data_option
@tables_option
def main(data: Path, tables: Path) -> None:
    experiment, shipped = Experiment(data.resolve(), tables.resolve()), load_model(DEFAULT_MODEL)
    tests = {name: cases_in(data, name, "test") for name in SETS}
    rows = [[name, *statuses(shipped, cases)] for name, cases in tests.items()]
    click.echo(markdown(["Test photos", "`ok`", "`review`", "`failed`"], rows))

    sides = of_good_photos(
        shipped, tests["mexico"], lambda case, result: (result.measurements.eye, eye_in_name(case.name))
    )
    given = [eye == named for eye, named in sides if eye]
    click.echo(f"Side given for {len(given)} of {len(sides)} good photos, and as named in {sum(given)}")

    pairs = [
        (f"without {name}, on it", model, cases)
        for name, model, cases in left_out_cameras(experiment, "test")
    ]
    for name, model, cases in pairs:
        click.echo(f"{name}\n{with_spoiled_copies(model, cases)}")

    pairs += [(f"shipped, on {name}", shipped, tests[name]) for name in SETS[:2]]
    pairs += [(f"svae_cup_seg, on {name}", load_model("svae_cup_seg"), tests[name]) for name in SETS[:2]]
    rows = [[name, *coverage(model, cases)] for name, model, cases in pairs]
    click.echo(markdown(["", "`ok` photos", "Coverage", "Median margin"], rows))


def statuses(model: Model, cases: Sequence[Case]) -> list[str]:
    photos = {case.name: case.photo for case in cases}
    counts = Counter(segment_all(model, photos, lambda name, outcome: outcome.status))
    return [f"{counts['ok']} ({counts['ok'] / len(cases):.1%})", str(counts["review"]), str(counts["failed"])]


def with_spoiled_copies(model: Model, cases: Sequence[Case]) -> str:
    def good_dice(case: Case) -> dict[str, float]:
        photo, label = np.asarray(Image.open(case.photo)), read_label(case.labels, None)
        diameter = ellipse_window(label > 0).side
        copies = {
            "as taken": photo,
            **{f"blur {blur}": cv2.GaussianBlur(photo, (0, 0), blur * diameter) for blur in BLURS},
            **{f"gain {gain}": cv2.convertScaleAbs(photo, alpha=gain) for gain in GAINS},
        }
        return {name: _dice_if_ok(model, copy, label) for name, copy in copies.items()}

    photos = list(map_in_threads(good_dice, cases))
    dice = {name: np.array([photo[name] for photo in photos]) for name in photos[0]}
    rows = [[name, str(np.sum(~np.isnan(each))), str(np.sum(each < BAD_DICE))] for name, each in dice.items()]
    return markdown([f"{len(cases)} photos", "`ok`", f"Of those, disc Dice under {BAD_DICE}"], rows)


def coverage(model: Model, cases: Sequence[Case]) -> list[str]:
    def covered_and_margin(case: Case, result: Segmentation) -> tuple[float, float]:
        return score(result, label_for(result, case.labels)).vcdr_coverage, result.vcdr_margin

    covered, margins = np.transpose(of_good_photos(model, cases, covered_and_margin))
    return [str(len(covered)), f"{covered.mean():.0%}", f"{np.median(margins):.2f}"]


def _dice_if_ok(model: Model, photo: np.ndarray, label: np.ndarray) -> float:
    try:
        result = model.segment(photo)
    except PhotoError:
        return np.nan
    return np.nan if result.reason else score(result, label).disc_dice


if __name__ == "__main__":
    main()
