"""Train the network that finds the fovea, on points that are all model-labelled.

REFUGE's rough points are moved to the darkest place nearby. A first network learns those, and labels other
cameras' photos for the second. Run it again after an interruption, and it goes on.
"""

import math
import shutil
from pathlib import Path
from typing import Any

import click
import cv2
import numpy as np

from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import Point, Window
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.locator import Locator
from cupdisc.inference.model_folder import DEFAULT_MODEL, SHIPPED, shipped_names
from cupdisc.inference.runtime import OnnxNetwork
from cupdisc.inference.surroundings import FoveaFinder
from cupdisc.io.photo import Photo
from cupdisc.io.tables import read_table, write_table
from cupdisc.training.workflows import train
from scripts.research_data import cases_in, data_option

# Each set's share of the batches. The last two are crops, which teach that a fovea may be out of view.
SHARES = {
    "refuge-canon": 0.16,
    "mexico": 0.38,
    "hygd": 0.19,
    "palm": 0.15,
    "drishti/train": 0.05,
    "acrima": 0.04,
    "refuge-zeiss": 0.03,
}
_WHOLE = list(SHARES)[:-2]
_BUNDLE = SHIPPED / DEFAULT_MODEL
_TOO_HIGH = 9  # pixels, by which the rough points miss
_SIZE = 64  # of a view of two disc diameters


@click.command(help=__doc__)
@data_option
@click.option("-o", "--output", default="runs/fovea", show_default=True, type=click.Path(path_type=Path))
@click.option("--install", is_flag=True, help="Replace the shipped weights with the result.")
def main(data: Path, output: Path, install: bool) -> None:
    data, first, second = data.resolve(), output / "first", output / "second"
    points = refuge_points(data, "train")
    _train(data, first, points, {"refuge-canon": 1}, epochs=4)
    photos = [case.photo for name in _WHOLE[1:] for case in cases_in(data, name, "train")]
    if not (second / "models/fovea.onnx").is_file():
        _train(data, second, points | _model_labelled(first, photos), SHARES)
    for name in shipped_names() if install else ():
        for file in second.glob("models/fovea.*"):
            shutil.copyfile(file, SHIPPED / name / "models" / file.name)
    click.echo(f"The model is in {second}")


def refuge_points(data: Path, split: str) -> dict[Path, Point]:
    rows = read_table(data / "refuge-canon/fovea.csv", ["name"]).rows.values()
    rough = {row["name"]: (float(row["fovea_x"]), float(row["fovea_y"]) + _TOO_HIGH) for row in rows}
    locator, points = Locator.of_bundle(_BUNDLE), {}
    for case in cases_in(data, "refuge-canon", split):
        photo = Photo(case.photo)
        points[case.photo] = darkest_near(photo, rough[case.photo.stem], locator(photo).disc.side, reach=0.3)
    return points


def darkest_near(photo: Photo, point: Point, diameter: float, *, reach: float) -> Point:
    """The middle of a dark spot within about `reach` disc diameters, or else the point itself."""
    window = Window(*point, 2 * diameter)
    levels = np.log(photo.crop(window, _SIZE)[..., :2].sum(axis=2, dtype=np.float32) + 10)
    levels = cv2.morphologyEx(levels, cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))  # without small vessels
    depth = cv2.GaussianBlur(levels, (0, 0), _SIZE / 6) - cv2.GaussianBlur(levels, (0, 0), _SIZE / 22)
    distance = np.hypot(*(np.indices(depth.shape) + 0.5 - _SIZE / 2)) * 2 / _SIZE
    score = depth * np.exp(-((distance / reach) ** 2) / 2)
    row, column = np.unravel_index(score.argmax(), score.shape)
    if depth[row, column] < 0.02 or distance[row, column] > 1.5 * reach or levels.min() < math.log(20):
        return point
    found = window.from_crop(Window(float(column) + 0.5, float(row) + 0.5, 1), _SIZE)
    return found.x, found.y


def _model_labelled(model: Path, photos: list[Path]) -> dict[Path, Point]:
    """Where a photo and its mirror image agree."""
    locator, finder = Locator.of_bundle(model), FoveaFinder(OnnxNetwork(model / "models/fovea.onnx"))

    def label(file: Path) -> Point | None:
        try:
            disc = locator(photo := Photo(file)).disc
        except PhotoError:
            return None
        width = photo.pixels.shape[1] * photo.step
        mirrored = Window(width - disc.x, disc.y, disc.side).on_grid(step=photo.step)
        plain, other = finder(photo, disc), finder(Photo(photo.pixels[:, ::-1]), mirrored)
        again = (width - other.place[0] * photo.step, other.place[1] * photo.step)
        if min(plain.in_view, other.in_view) < 0.5 or math.dist(plain.place, again) > 0.2 * disc.side:
            return None
        x, y = np.mean([plain.place, again], axis=0).tolist()
        return darkest_near(photo, (x, y), disc.side, reach=0.2)

    return {file: point for file, point in zip(photos, map_in_threads(label, photos), strict=True) if point}


def _train(
    data: Path, folder: Path, points: dict[Path, Point], shares: dict[str, float], **options: Any
) -> None:
    if (folder / "models/fovea.onnx").is_file():
        return
    table = folder.with_suffix(".csv")
    write_table(
        table, ["file", "x", "y"], ({"file": file, "x": x, "y": y} for file, (x, y) in points.items())
    )
    sources: dict[str, Any] = {
        "dataset_dir": [data / name for name in shares],
        "source_shares": list(shares.values()),
    }
    train(
        _BUNDLE,
        ["train_locator", "train_fovea"],
        folder,
        points=table,
        splits=data / "splits.csv",
        **sources,
        **options,
    )


if __name__ == "__main__":
    main()
