"""The research data, as the maintainers' commands read it."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import click

from cupdisc.core.acquisition import Eye
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case, find_cases
from cupdisc.io.splits import Splits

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


data_option = click.option(
    "--data",
    envvar="CUPDISC_DATA",
    show_envvar=True,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The research data, laid out as in docs/development.md.",
)
