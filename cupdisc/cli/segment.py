"""`cupdisc segment` and `cupdisc demo`."""

import sys
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
from PIL import Image

from cupdisc.cli.options import FOLDER, device_option, load_on_device, model_option
from cupdisc.core.acquisition import EYES, UNSTATED, Acquisition
from cupdisc.inference.model import Model, load_model
from cupdisc.io.discovery import find_photos
from cupdisc.io.folders import REPORT
from cupdisc.study.results import status_summary
from cupdisc.study.segmenting import segment_to_folder

_MOST_FAILURES_SHOWN = 10


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=FOLDER, help="Folder for the table, the masks and the report."
)
@click.option(
    "--eye",
    type=click.Choice(EYES),
    help="The side of all the photos.  [default: from DICOM, or the picture]",
)
@click.option(
    "--pixel-size",
    type=float,
    metavar="MM",
    help="A pixel's side on the retina, for sizes in millimetres.  [default: from DICOM or NIfTI]",
)
@model_option
@device_option
def segment(paths: tuple[Path, ...], output: Path, model: str, device: str, **acquisition: Any) -> None:
    """Outline and measure photos, or all photos in folders and their subfolders.

    Whole photos, narrow fields and tight crops of the disc can be mixed. The same command again
    does only the photos that are unfinished, new or changed.
    """
    _segment(find_photos(paths), output, load_on_device(model, device), Acquisition(**acquisition))


@click.command()
@click.option(
    "-o", "--output", default="cupdisc-demo", show_default=True, type=FOLDER, help="Folder for the results."
)
@model_option
def demo(output: Path, model: str) -> None:
    """Outline and measure scikit-image's sample photo of a retina."""
    from tempfile import TemporaryDirectory

    from skimage.data import retina

    with TemporaryDirectory() as folder:
        photo = Path(folder, "retina.png")
        Image.fromarray(retina()).save(photo, compress_level=1)
        _segment({photo.name: photo}, output, load_model(model))


def _segment(
    photos: Mapping[str, Path], output: Path, model: Model, acquisition: Acquisition = UNSTATED
) -> None:
    try:
        results = segment_to_folder(model, photos, output, acquisition)
    except KeyboardInterrupt:
        click.echo(
            "Interrupted. Finished photos are kept, and the same command goes on from there.", err=True
        )
        sys.exit(130)
    statuses: Counter[str] = Counter()
    for entry in results.entries():
        row = entry["row"]
        statuses[row["status"]] += 1
        if row["status"] == "failed" and statuses["failed"] <= _MOST_FAILURES_SHOWN:
            click.echo(f"{click.format_filename(row['file'])}: {row['reason']}", err=True)
    if kept := len(photos) - len(results.pending):
        click.echo(f"Unchanged since an earlier run, and kept: {kept} of {len(photos)}")
    click.echo(status_summary(statuses.elements()))
    if len(photos) == 1 and not statuses["failed"]:
        interval = f"90% interval {row['vcdr_low']:.2f} to {row['vcdr_high']:.2f}"
        click.echo(f"vCDR {row['vcdr']:.2f} ({interval}){row['reason'] and ', but '}{row['reason']}")
    click.echo(f"Report: {click.format_filename(output / REPORT)}")
    sys.exit(1 if statuses["failed"] else 0)
