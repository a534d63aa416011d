"""`cupdisc adapt`."""

from pathlib import Path
from typing import Any

import click

from cupdisc.cli.options import FOLDER, model_option
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.request import read_request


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
    help="Five or more of your own outlined photos. The model learns your way of drawing, which gains most.",
)
@click.option(
    "--patients",
    type=click.Path(path_type=Path),
    metavar="CSV",
    help="The columns file and patient, for --labelled.  [default: its patients.csv, if there is one]",
)
@click.option(
    "--steps",
    type=click.IntRange(min=0),
    help="Training steps on PHOTOS; 0 to learn from --labelled alone.  [default: a few minutes' worth]",
)
@click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Repeats a run."
)
@click.option(
    "--overwrite",
    is_flag=True,
    help="Replace a model in MODEL_DIR, once the new one is whole. Other files stay.",
)
@model_option
def adapt(photos: Path, output: Path, overwrite: bool, **options: Any) -> None:
    """Adapt a model to your camera's photos, and with --labelled to your way of drawing.

    LABELLED holds images/ and masks/, matched by name. The model to start from is never changed.
    After an interruption, the same command goes on.
    """
    if not options["labelled"] and (options["patients"] or options["steps"] == 0):
        raise click.UsageError(f"{'--patients' if options['patients'] else '--steps 0'} needs --labelled")
    request = read_request(photos, **options)
    destination = Destination(output, request, overwrite=overwrite)

    from cupdisc.training.adaptation import job

    job.adapt(request, destination, say=click.echo)
    click.echo(f"Model: {click.format_filename(output)}")
    click.echo(f"Outlines before and after: {click.format_filename(destination.page)}")
