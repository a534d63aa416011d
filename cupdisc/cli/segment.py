"""`cupdisc segment` and `cupdisc demo`."""

import os
import re
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from cupdisc.analysis.drawing import encode
from cupdisc.cli.options import (
    FOLDER,
    device_option,
    eye_option,
    load_on_device,
    model_option,
    pixel_size_option,
    subject_options,
    workers_option,
)
from cupdisc.cli.tables import echo_files, echo_unfit
from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.core.atomic import atomic_write
from cupdisc.core.paths import as_paths
from cupdisc.inference.model import Model, load_model
from cupdisc.io.discovery import describe_passed_over, find_photos
from cupdisc.io.folders import RECORDS
from cupdisc.study import previews
from cupdisc.study.opening import open_results
from cupdisc.study.row import status_summary
from cupdisc.study.segmenting import segment_to_folder
from cupdisc.study.subjects import NOT_GIVEN, SubjectOptions

_MOST_FAILURES_SHOWN = 10


def _shard(context: click.Context, option: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,6})/(\d{1,6})", text)) or not 1 <= int(match[1]) <= int(match[2]):
        raise click.BadParameter("give K/N with K from 1 to N, as in 2/8")
    return int(match[1]), int(match[2])


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=FOLDER, help="Folder for the table, the masks and the report."
)
@eye_option
@pixel_size_option
@click.option(
    "--blank-margins",
    is_flag=True,
    help="Black out all but the disc in this folder's previews, for good, in case a name is burned in.",
)
@subject_options
@workers_option
@click.option(
    "--shard",
    metavar="K/N",
    callback=_shard,
    help="Do the Kth of N shares, beside other jobs with this OUT. A run without it then writes the tables.",
)
@model_option
@device_option
def segment(
    paths: tuple[Path, ...],
    output: Path,
    model: str,
    device: str,
    subjects: SubjectOptions,
    shard: tuple[int, int] | None,
    blank_margins: bool,
    **acquisition: Any,
) -> None:
    """Outline and measure photos, or all photos in folders and their subfolders.

    Whole photos, narrow fields and tight crops of the disc can be mixed. A later run adds to the folder,
    does only the photos that are unfinished, new or changed, and never replaces a person's work.
    """
    others: list[Path] = []
    photos, stated, loaded = (
        find_photos(paths, others),
        Acquisition(**acquisition),
        load_on_device(model, device),
    )
    if others := [file for file in others if not file.is_relative_to(as_paths(output)[0])]:
        click.echo(describe_passed_over(others))
    if blank_margins:
        previews.blank_margins(open_results(output, create=True))
    _segment(photos, output, loaded, stated, subjects, shard)


@click.command()
@click.option(
    "-o", "--output", default="cupdisc-demo", show_default=True, type=FOLDER, help="Folder for the results."
)
@model_option
def demo(output: Path, model: str) -> None:
    """Outline and measure scikit-image's sample photo of a retina."""
    from skimage.data import retina

    loaded, photo = load_model(model), open_results(output, create=True).folder / RECORDS / "retina.png"
    atomic_write(photo, encode(retina(), "PNG", compress_level=1))  # it stays, for `cupdisc review`
    _segment({photo.name: photo}, output, loaded)


def _segment(
    photos: Mapping[str, Path],
    output: Path,
    model: Model,
    acquisition: Acquisition = UNSTATED,
    subjects: SubjectOptions = NOT_GIVEN,
    shard: tuple[int, int] | None = None,
) -> None:
    try:
        batch = segment_to_folder(model, photos, output, acquisition, subjects, shard)
    except KeyboardInterrupt:
        click.echo(
            "Interrupted. Finished photos are kept, and the same command goes on from there.", err=True
        )
        sys.exit(130)
    rows = batch.rows()
    failed = [row for row in rows if row.status_and_reason()[0] == "failed" and not row.review.verdict]
    for row in failed[:_MOST_FAILURES_SHOWN]:
        click.echo(f"{row.source.file}: {row.result.reason}", err=True)
    if kept := len(batch.photos) - len(batch.pending):
        click.echo(f"Unchanged since an earlier run, and kept: {kept} of {len(batch.photos)}")
    if replaced := batch.changed[False]:
        click.echo(f"Changed since an earlier run, and measured in place of the earlier picture: {replaced}")
    if apart := batch.changed[True]:
        click.echo(
            f"Changed since a person worked on them, so that their rows stay as '(earlier 1)': {apart}"
        )
    click.echo(status_summary(row.status_and_reason()[0] for row in rows))
    if shard:
        click.echo("Once all shards are done, run this without --shard for the tables and the report.")
        sys.exit(1 if failed else 0)
    echo_unfit(batch, rows)
    if others := len(batch.results.named) - len(rows):
        click.echo(f"Also in the table, from earlier runs: {others}")
    if len(rows) == 1 and "vcdr" in (only := rows[0].values()):
        interval = (
            f" (90% interval {only['vcdr_low']:.2f} to {only['vcdr_high']:.2f})" if "vcdr_low" in only else ""
        )
        click.echo(
            f"vCDR {only['vcdr']:.2f}{interval}" + (f", but {only['reason']}" if "reason" in only else "")
        )
    echo_files(batch, name := click.format_filename(output))
    quoted = f'"{name}"' if os.name == "nt" else shlex.quote(name)
    click.echo(f"Next, check and correct the outlines: cupdisc review {quoted}")
    sys.exit(1 if failed else 0)
