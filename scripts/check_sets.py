"""What the checks of a photo are fitted to and scored on."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from beal_runs import Study, research_targets

from cupdisc.batch import segment_all
from cupdisc.cases import Case
from cupdisc.formats.decoded import Eye
from cupdisc.model import Model
from cupdisc.segmentation import Segmentation

Value = TypeVar("Value")


def eye_in_name(name: str) -> Eye | None:
    """The side in the name of a `mexico` photo."""
    match = re.search("_O([DI])_", name.upper())
    return match and ("right" if match[1] == "D" else "left")


def left_out_cameras(study: Study, *splits: str) -> Iterator[tuple[str, Model, list[Case]]]:
    """For each target of BEAL's tables, its cases with two models that have not seen it: the baseline,
    and one that is trained longer, on all other cameras.
    """
    for camera in research_targets(study.data):
        models = {study.source.name: study.on_source("baseline", 0), "all others": study.without(camera)}
        for known, folder in models.items():
            yield f"{known} to {camera.name}", Model(folder), camera.cases(*splits)


def of_good_photos(
    model: Model, cases: Sequence[Case], how: Callable[[Case, Segmentation], Value]
) -> list[Value]:
    """`how` on each photo whose status is ok."""
    by_name = {case.name: case for case in cases}
    photos: dict[str, Path] = {case.name: case.photo for case in cases}
    values = segment_all(
        model,
        photos,
        lambda name, result: (
            [how(by_name[name], result)] if isinstance(result, Segmentation) and not result.reason else []
        ),
    )
    return [value for some in values for value in some]
