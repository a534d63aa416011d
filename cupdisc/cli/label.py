"""`cupdisc label`."""

from pathlib import Path
from typing import Any

import click

from cupdisc.label_app.launch import serve


@click.command()
@click.argument("studies", type=click.Path(path_type=Path))
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one."
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Any other address lets all who can reach it read and change the studies, with no login.",
)
@click.option(
    "--model", metavar="DIR", help="A model folder to start from, in place of the shipped one of its kind."
)
@click.option(
    "--results",
    type=click.Path(path_type=Path),
    metavar="OUT",
    help="First take the accepted and corrected outlines of a results folder as labels.",
)
def label(studies: Path, **options: Any) -> None:
    """Serve the photos in STUDIES to a MONAI Label viewer, to correct outlines and train on them.

    Labels are saved in STUDIES/labels, and trained models in STUDIES/models.
    """
    serve(studies, say=click.echo, **options)
