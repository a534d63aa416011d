"""The options that several commands share."""

from pathlib import Path

import click

from cupdisc.core.acquisition import EYES
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.io.name_pattern import NamePattern

FOLDER = click.Path(file_okay=False, path_type=Path)
_COLUMNS = ("file", "glaucoma", "split", "patient")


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
