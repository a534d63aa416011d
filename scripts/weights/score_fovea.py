"""Score the fovea, the eye's side, and the checks for a photo that is upside down or has swapped colours."""

import math
from pathlib import Path

import click
import numpy as np

from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case
from cupdisc.io.formats import decode
from scripts.experiments.records import markdown
from scripts.research_data import cases_in, data_option
from scripts.weights.train_fovea import refuge_points

SETS = ("refuge-canon", "mexico", "hygd", "palm", "drishti", "idrid", "papila", "acrima")
_MOST_PHOTOS = 150


@click.command(help=__doc__)
@data_option
@click.option("--split", default="test", show_default=True, type=click.Choice(["val", "test"]))
@click.option("--model", default=DEFAULT_MODEL, show_default=True)
def main(data: Path, split: str, model: str) -> None:
    loaded, errors = load_model(model), []
    for photo, point in refuge_points(data, split).items():
        result = loaded.segment(photo)
        diameter = (result.extents[0].height + result.extents[0].width) / 2
        errors.append(math.dist(result.fovea, point) / diameter if result.fovea else math.inf)
    click.echo(
        f"REFUGE's {len(errors)} model-labelled points: median error {np.median(errors):.3f} disc diameters, "
        f"{np.mean(np.less(errors, 0.25)):.1%} under 0.25\n"
    )
    rows = []
    for name in SETS:
        try:
            cases = cases_in(data, name, split)
        except CupdiscError:  # the set has no photo in that split
            continue
        rows.append([name, *_shares(loaded, cases[:: math.ceil(len(cases) / _MOST_PHOTOS)])])
    header = ["Set", "Photos", "With a fovea", "Wrongly flagged", "Turned: flagged", "Turned: a wrong side"]
    click.echo(markdown([*header, "Swapped: ok"], rows))


def _shares(model: Model, cases: list[Case]) -> list[str]:
    """Over the photos that no other check objects to."""

    def outline(pixels: np.ndarray) -> Segmentation | None:
        try:
            return model.segment(pixels)
        except PhotoError:
            return None

    def findings(case: Case) -> list[bool] | None:
        plain = outline(pixels := decode(case.photo, 1000).pixels)
        if not plain or any(
            "upside" not in each and "swap" not in each for each in filter(None, plain.reason.split("; "))
        ):
            return None
        turned, swapped = outline(pixels[::-1, ::-1]), outline(pixels[..., ::-1])
        side = turned.measurements.eye if turned and not turned.reason else None
        return [
            bool(plain.fovea),
            bool(plain.reason),
            not turned or bool(turned.reason),
            bool(side and plain.measurements.eye not in (side, None)),
            bool(swapped and not swapped.reason),
        ]

    found = [each for each in map_in_threads(findings, cases) if each]
    return [str(len(found)), *(f"{share:.0%}" for share in np.mean(found, axis=0))]


if __name__ == "__main__":
    main()
