"""`cupdisc adapt`."""

import math
import sys
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from cupdisc.cli.options import FOLDER, column_option, model_option, names_option
from cupdisc.io.labels.layouts import camera_photos
from cupdisc.io.name_pattern import NamePattern
from cupdisc.study.labels import audited_contents, find_to_train
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.request import check_enough, make_request, read_outlined

_SECONDS_BETWEEN_LINES = 20  # in a log file; a terminal's bar is redrawn at once


@click.command()
@click.argument("photos", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=FOLDER, metavar="MODEL_DIR", help="Folder for the new model."
)
@click.option(
    "--source",
    type=click.Path(path_type=Path),
    metavar="LABELLED",
    help="Another camera's outlined photos, to adapt with BEAL. The model learns their way of drawing.",
)
@click.option(
    "--labelled",
    type=click.Path(path_type=Path),
    metavar="LABELLED",
    help="Your own outlines, best those that `cupdisc suggest` names. The model learns your way of drawing.",
)
@click.option(
    "--patients",
    type=click.Path(path_type=Path),
    metavar="TABLE",
    help="The columns file and patient, for --labelled.  [default: its patients.csv, if there is one]",
)
@click.option(
    "--steps",
    type=click.IntRange(min=0),
    help="Training steps on PHOTOS.  [default: a few minutes' worth; with --labelled alone, 0]",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Repeats a run."
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace a model in MODEL_DIR, once the new one is whole. Other files stay.",
)
@column_option
@names_option
@model_option
def adapt(
    photos: Path,
    output: Path,
    source: Path | None,
    labelled: Path | None,
    patients: Path | None,
    names: NamePattern | None,
    titles: dict[str, str],
    overwrite: bool,
    **options: Any,
) -> None:
    """Adapt a model to your camera's photos, and with --labelled to your way of drawing.

    LABELLED is a results folder with corrected outlines, or holds images/ and masks/, matched by name.
    The model to start from is never changed. After an interruption, the same command goes on.
    """
    needing = {"--patients": patients, "--names": names, "--steps 0": options["steps"] == 0}
    if not labelled and (option := next(filter(needing.get, needing), None)):
        raise click.UsageError(f"{option} needs --labelled")
    found, outlined = camera_photos(photos), []
    if labelled:
        check_enough(
            outlined := read_outlined(
                labelled, patients=patients, names=names, titles=titles, seed=options["seed"]
            )
        )
    audited = {content for folder in (labelled, source) if folder for content in audited_contents(folder)}
    request = make_request(
        found, source=find_to_train(source) if source else (), outlined=outlined, audited=audited, **options
    )
    destination = Destination(output, request, overwrite=overwrite)

    from cupdisc.training.adaptation import job  # SciPy and Matplotlib are slow to import

    with tqdm(
        desc="Adapting",
        total=1,
        bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
        mininterval=0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES,
        maxinterval=math.inf,
        miniters=0,
        smoothing=0,
    ) as bar:
        learned = job.adapt(request, destination, say=bar.write, show=lambda share: bar.update(share - bar.n))
    click.echo(learned)
    click.echo(f"\nModel: {click.format_filename(output)}")
    click.echo(f"Plots, and outlines before and after: {click.format_filename(destination.page or '')}")
