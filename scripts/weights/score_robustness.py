"""Score a model on hard and spoiled copies of photos, and its quality against HYGD's scores."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from scipy.stats import spearmanr

from cupdisc.cli.options import model_option
from cupdisc.core.errors import PhotoError
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case
from cupdisc.io.formats import decode
from cupdisc.io.photo import Photo, PhotoSource
from cupdisc.io.photo_table import PhotoTable
from scripts.experiments.records import markdown
from scripts.research_data import cases_in, data_option
from scripts.weights.altered import hard_pictures, spoiled_copies

MOVED, LARGE_CUP = 0.1, 0.65
_PHOTOS_A_SET = 25
_SIDE, _SCALE = 400, 2.5  # of the picture that is spoiled, in pixels and in disc diameters


@click.command(help=__doc__)
@data_option
@click.option("--split", default="test", show_default=True, type=click.Choice(["train", "test"]))
@model_option
def main(data: Path, split: str, model: str) -> None:
    def some_of(*names: str) -> list[Case]:
        sets = (cases_in(data, f"{name}/{split}" if name == "drishti" else name, split) for name in names)
        return [case for cases in sets for case in cases[:: math.ceil(len(cases) / _PHOTOS_A_SET)]]

    loaded = load_model(model)
    click.echo(on_hard_pictures(loaded, some_of("refuge-canon", "mexico", "hygd")) + "\n")
    click.echo(on_spoiled_copies(loaded, some_of("drishti", "refuge-canon", "acrima", "hygd")) + "\n")
    if loaded.locator.quality_grader:
        click.echo(against_hygd(loaded, cases_in(data, "hygd", split), data / "hygd/Labels.csv"))


def outline(model: Model, photo: PhotoSource) -> Segmentation | None:
    try:
        return model.segment(photo)
    except PhotoError:
        return None


def on_hard_pictures(model: Model, cases: Sequence[Case]) -> str:
    def findings(case: Case) -> dict[str, tuple[bool, bool]]:
        if not (plain := outline(model, photo := decode(case.photo, math.inf).pixels)) or plain.reason:
            return {}
        found = {}
        for kind, picture, disc in hard_pictures(photo, plain.context.detection.disc):
            result = outline(model, picture)
            is_ok = bool(result and not result.reason)
            is_right = bool(result and disc.agrees_with(result.context.detection.disc)) if disc else not is_ok
            found[kind] = is_right, is_ok and not is_right
        return found

    photos = [each for each in map_in_threads(findings, cases) if each]
    rows = [[kind, *map(str, np.sum([each[kind] for each in photos], axis=0))] for kind in photos[0]]
    return markdown([f"Of {len(photos)} photos", "Right", "Wrong, and `ok`"], rows)


def on_spoiled_copies(model: Model, cases: Sequence[Case]) -> str:
    def copies(case: Case) -> list[tuple[list[str], bool, bool]]:
        if not (whole := outline(model, case.photo)):
            return []
        picture = Photo(case.photo).crop(whole.context.detection.disc.widened(_SCALE), _SIDE)
        if not (plain := outline(model, picture)) or plain.reason:
            return []
        groups, lit = ["All", *["Large cups"] * (plain.vcdr >= LARGE_CUP)], picture.any(axis=2, keepdims=True)
        results = (
            (kind, outline(model, copy * lit if copy.shape == picture.shape else copy))
            for kind, copy in spoiled_copies(picture, _SIDE / _SCALE)
        )
        return [
            ([kind, *groups], bool(each and not each.reason), not each or abs(each.vcdr - plain.vcdr) > MOVED)
            for kind, each in results
        ]

    counts: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(4, int))
    for photo in map_in_threads(copies, cases):
        for groups, is_ok, has_moved in photo:
            for group in groups:
                counts[group] += (1, has_moved, is_ok, is_ok and has_moved)
    order = sorted(counts, key=lambda group: group in ("All", "Large cups"))
    rows = [[group, *map(str, counts[group])] for group in order]
    return markdown(
        ["Spoiled by", "Copies", f"Failed, or moved by over {MOVED}", "`ok`", "`ok`, and moved"], rows
    )


def against_hygd(model: Model, cases: Sequence[Case], table: Path) -> str:
    scores = PhotoTable(table, "Quality Score").values_for({case.name: case.photo for case in cases})
    results = map_in_threads(lambda case: outline(model, case.photo), cases)
    pairs = [
        (each.quality, float(scores[case.name])) for case, each in zip(cases, results, strict=True) if each
    ]
    return f"Spearman's correlation with HYGD's scores, on {len(pairs)} photos: {spearmanr(pairs)[0]:.2f}"


if __name__ == "__main__":
    main()
