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
    """Each model of BEAL's tables that knows one camera, and a longer trained one that knows two,
    with the cases of each other camera.
    """
    drishti, canon = research_targets(study.data)
    models = [
        (study.source, study.on_source("baseline", 0)),
        *((camera, study.supervised(camera, 0)) for camera in (drishti, canon)),
    ]
    for known, folder in models:
        for camera in (study.source, drishti, canon):
            # The source has no test photos.
            if camera != known and not (camera == study.source and "test" in splits):
                yield f"{known.name} to {camera.name}", Model(folder), camera.cases(*splits)
    yield f"all others to {drishti.name}", Model(study.without(drishti)), drishti.cases(*splits)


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
