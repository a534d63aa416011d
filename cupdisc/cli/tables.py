"""What `segment` and `measure` say about a study's tables."""

import os
from collections.abc import Sequence

import click

from cupdisc.core.paths import some_of
from cupdisc.io.folders import REPORT, TABLE
from cupdisc.study.batch import Batch
from cupdisc.study.row import Row


def echo_unfit(batch: Batch, rows: Sequence[Row]) -> None:
    remembered, columns = batch.results.remembered, batch.results.columns
    if remembered.pattern and (unfit := [row.source.file for row in rows if not row.source.named]):
        click.echo(f"Names that do not fit the pattern: {len(unfit)}, such as {some_of(unfit, 3)}")
    if remembered.reference and remembered.reference[0].casefold() not in map(str.casefold, columns):
        click.echo(f"The reference group is empty: you have no column {remembered.reference[0]}", err=True)


def echo_files(batch: Batch, folder: str) -> None:
    names = [TABLE, *(file.name for file in batch.views.summaries.files.values())]
    click.echo(f"In {folder}: {', '.join(names)}")
    click.echo(f"Report: {folder}{os.sep}{REPORT}")
