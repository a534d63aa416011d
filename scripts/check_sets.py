"""What the checks of a photo are fitted to and scored on."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from cupdisc.batch import segment_all
from cupdisc.cases import Case, Splits, find_cases
from cupdisc.formats.decoded import Eye
from cupdisc.model import Model
from cupdisc.segmentation import Segmentation

Value = TypeVar("Value")


def cases_in(data: Path, name: str, split: str) -> list[Case]:
    cases = find_cases(data / name, masks_optional=True)
    return Splits(data / "splits.csv").choose(cases, split, photo_of=lambda case: case.photo)


def eye_in_name(name: str) -> Eye | None:
    """The side in the name of a `mexico` photo."""
    match = re.search("_O([DI])_", name.upper())
    return match and ("right" if match[1] == "D" else "left")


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
