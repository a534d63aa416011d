"""The options that several commands share."""

from collections.abc import Callable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Any

import click

from cupdisc.core.acquisition import EYES
from cupdisc.core.paths import printable
from cupdisc.core.threads import set_workers
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.io.name_pattern import NamePattern
from cupdisc.study.subjects import SubjectOptions

FOLDER = click.Path(file_okay=False, path_type=Path)
_COLUMNS = ("file", "glaucoma", "split", "patient", "eye", "date", "pixel_size", "axial_length")


model_option = click.option(
    "--model",
    default=DEFAULT_MODEL,
    show_default=True,
    metavar="NAME_OR_DIR",
    help="A shipped model (beal_odoc_uda, svae_cup_seg) or a model folder.",
)


names_option = click.option(
    "--names",
    metavar="PATTERN",
    callback=lambda context, option, text: None if text is None else NamePattern(text),
    help='Reads {patient}, {eye} and {date} from the ends of the photos\' paths, as in "{patient}_{eye}_*".',
)


def _titles(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    titles = {
        name.strip().lower(): title.strip() for name, _, title in (pair.partition("=") for pair in pairs)
    }
    if not all(titles.values()) or titles.keys() - set(_COLUMNS):
        raise click.BadParameter(f'give one of {", ".join(_COLUMNS)} and its title, as in "file=Image Name"')
    return titles


column_option = click.option(
    "--column",
    "titles",
    multiple=True,
    metavar="NAME=TITLE",
    callback=_titles,
    help='A table\'s own title for a column, as in "file=Image Name". It can be repeated.',
)


def _reference(context: click.Context, option: click.Parameter, text: str | None) -> tuple[str, str] | None:
    if text is None:
        return None
    column, _, value = (part.strip() for part in printable(text).partition("="))
    if not (column and value):
        raise click.BadParameter(
            'give one of your columns and its value for the healthy, as in "group=control"'
        )
    return column, value


def subject_options(command: Callable[..., None]) -> Callable[..., None]:
    """The command gets them all as `subjects`."""

    @names_option
    @click.option(
        "--sheet",
        type=click.Path(exists=True, dir_okay=False, path_type=Path),
        metavar="TABLE",
        help="For each file: patient, eye, date, pixel_size, axial_length, and columns of your own.",
    )
    @column_option
    @click.option("--dicom-fields", is_flag=True, help="Read the patient's ID and the date from DICOM files.")
    @click.option(
        "--reference",
        metavar="COLUMN=VALUE",
        callback=_reference,
        help="The healthy group, by a column of yours. patients.csv then has its 97.5th percentiles.",
    )
    @wraps(command)
    def with_subjects(**options: Any) -> None:
        given = {field.name: options.pop(field.name) for field in fields(SubjectOptions)}
        command(subjects=SubjectOptions(**given), **options)

    return with_subjects


workers_option = click.option(
    "--workers",
    type=click.IntRange(1, 1024),
    metavar="N",
    expose_value=False,
    callback=lambda context, option, count: set_workers(count),
    help="Photos in hand at once.  [default: the cores that this job may use]",
)


eye_option = click.option(
    "--eye",
    type=click.Choice(EYES),
    help="The side of all the photos.  [default: from DICOM, or the picture]",
)


pixel_size_option = click.option(
    "--pixel-size",
    type=float,
    metavar="MM",
    help="A pixel's side on the retina, for sizes in millimetres.  [default: from the photo's file]",
)


device_option = click.option(
    "--device",
    default="cpu",
    show_default=True,
    type=click.Choice(["cpu", "cuda"]),
    help="An NVIDIA GPU takes seconds to start, so it can pay only for many photos.",
)


def load_on_device(model: str, device: str) -> Model:
    if device == "cpu":
        return load_model(model)

    from cupdisc.inference.gpu import model_on_gpu

    return model_on_gpu(find_model(model))
