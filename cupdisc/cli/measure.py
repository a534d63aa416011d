"""`cupdisc measure`."""

from pathlib import Path
from typing import Any

import click

from cupdisc.cli.options import FOLDER, eye_option, pixel_size_option, subject_options
from cupdisc.cli.tables import echo_files, echo_unfit
from cupdisc.core.acquisition import Acquisition
from cupdisc.core.paths import printable
from cupdisc.study.labels import find_labelled
from cupdisc.study.measuring import measure_to_folder
from cupdisc.study.row import status_summary
from cupdisc.study.subjects import SubjectOptions


@click.command()
@click.argument("labelled", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=FOLDER, help="Folder for the table, the masks and the report."
)
@click.option("--grader", default="", metavar="NAME", help="Who drew the masks.")
@eye_option
@pixel_size_option
@subject_options
def measure(labelled: Path, output: Path, grader: str, subjects: SubjectOptions, **acquisition: Any) -> None:
    """Measure a person's masks, with no model's outline.

    LABELLED holds images/ and masks/, matched by name, or is a public data set in its own layout.
    A later run adds to the folder, and takes in the masks that have changed.
    """
    stated, grader = Acquisition(**acquisition), printable(grader.strip())
    batch = measure_to_folder(find_labelled(labelled), output, stated, subjects=subjects, grader=grader)
    echo_unfit(batch, rows := batch.rows())
    click.echo(status_summary(row.status_and_reason()[0] for row in rows))
    if disc_only := sum(1 for row in rows if row.measured_drawing and row.measured_drawing.vcdr is None):
        click.echo(f"With only the disc drawn, and so without a vCDR: {disc_only}")
    echo_files(batch, click.format_filename(output))
