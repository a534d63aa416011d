"""The `cupdisc` command."""

import sys
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click
import cv2
from PIL import Image

from cupdisc.adaptation.destination import Destination
from cupdisc.adaptation.request import read_request
from cupdisc.cases import SPLITS, Splits, find_cases
from cupdisc.diagnoses import read_diagnoses
from cupdisc.errors import CupdiscError
from cupdisc.files import REPORT, find_photos
from cupdisc.formats.decoded import EYES
from cupdisc.jobs import evaluate_cases, segment_to_folder
from cupdisc.known import NOTHING_KNOWN, Known
from cupdisc.label_app.launch import APP, serve
from cupdisc.model import DEFAULT_MODEL, Model, find_model, load_model, shipped_names
from cupdisc.results import describe

_MOST_FAILURES_SHOWN = 10
_FOLDER = click.Path(file_okay=False, path_type=Path)

model_option = click.option(
    "--model",
    default=DEFAULT_MODEL,
    show_default=True,
    metavar="NAME_OR_DIR",
    help="A shipped model (beal_odoc_uda, svae_cup_seg) or a model folder.",
)

_device_option = click.option(
    "--device",
    default="cpu",
    show_default=True,
    type=click.Choice(["cpu", "cuda"]),
    help="An NVIDIA GPU takes seconds to start, so it can pay only for many photos.",
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (CupdiscError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cupdisc")
def main() -> None:
    """Outline the optic disc and cup in fundus photographs, and measure the cup-to-disc ratio.

    Research software, not a medical device.

    Exit status: 0 when no photo failed, 1 when some did, 2 for a wrong call or no photos.
    """
    cv2.setNumThreads(1)  # each core has a photo of its own
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # the limit here is 150 megapixels


@main.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=_FOLDER, help="Folder for the table, the masks and the report."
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
@_device_option
def segment(paths: tuple[Path, ...], output: Path, model: str, device: str, **known: Any) -> None:
    """Outline and measure photos, or all photos in folders and their subfolders.

    Whole photos, narrow fields and tight crops of the disc can be mixed. The same command again
    does only the photos that are unfinished, new or changed.
    """
    _segment(find_photos(paths), output, _load(model, device), Known(**known))


@main.command()
@click.argument("labelled", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=_FOLDER,
    help="Also write masks, scores, and a report with plots and the worst cases.",
)
@click.option("--splits", type=click.Path(path_type=Path), help="A CSV file with the columns file and split.")
@click.option(
    "--split", type=click.Choice(SPLITS), help="The split to score, with --splits.  [default: test]"
)
@click.option(
    "--diagnoses",
    type=click.Path(path_type=Path),
    metavar="CSV",
    help="The columns file and glaucoma (1 or 0), for the ROC curve of vCDR. Masks are then optional.",
)
@model_option
@_device_option
def evaluate(
    labelled: Path,
    output: Path | None,
    splits: Path | None,
    split: str | None,
    diagnoses: Path | None,
    model: str,
    device: str,
) -> None:
    """Score a model against outlines: Dice, surface distance and vCDR error.

    LABELLED holds images/ and masks/, matched by name, or a public data set in its own layout.
    """
    if split and not splits:
        raise click.UsageError("--split needs --splits")
    cases = find_cases(labelled, masks_optional=bool(diagnoses))
    if splits:
        cases = Splits(splits).choose(cases, split or "test", photo_of=lambda case: case.photo)
    ill = read_diagnoses(diagnoses, cases) if diagnoses else None
    evaluation = evaluate_cases(_load(model, device), cases, output, ill)
    click.echo(evaluation)
    if output:
        click.echo(f"Report: {click.format_filename(output / REPORT)}", err=True)
    sys.exit(1 if evaluation.failed else 0)


@main.command()
@click.argument("photos", type=click.Path(path_type=Path))
@click.option(
    "-o", "--output", required=True, type=_FOLDER, metavar="MODEL_DIR", help="Folder for the new model."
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
@click.option("--overwrite", is_flag=True, help="Replace a model in MODEL_DIR, once the new one is whole.")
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

    from cupdisc.adaptation import job  # only now, since MONAI takes seconds to import

    job.adapt(request, destination, say=click.echo)
    click.echo(f"Model: {click.format_filename(output)}")
    click.echo(f"Outlines before and after: {click.format_filename(destination.page)}")


@main.command()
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
def label(studies: Path, **options: Any) -> None:
    """Serve the photos in STUDIES to a MONAI Label viewer, to correct outlines and train on them.

    Labels are saved in STUDIES/labels, and trained models in STUDIES/models.
    """
    serve(studies, say=click.echo, **options)


@main.command()
@click.argument("model", metavar="NAME_OR_DIR")
@click.option("-o", "--output", required=True, type=_FOLDER, metavar="DIR", help="Folder for the archive.")
@click.option("--name", help="The bundle's name.  [default: its folder's]")
@click.option("--overwrite", is_flag=True, help="Replace an archive of another model with this name.")
def export(model: str, output: Path, name: str | None, overwrite: bool) -> None:
    """Write a model as an archive for MONAI's model zoo, with all the code that it needs."""
    folder = find_model(model)
    load_model(folder)

    from cupdisc.export import export  # only now, since MONAI takes seconds to import

    click.echo(click.format_filename(export(folder, output, name or folder.name, overwrite=overwrite)))


@main.command()
@click.argument("name", type=click.Choice([*shipped_names(), APP.name]))
def where(name: str) -> None:
    """Print the folder of a shipped bundle, or of the MONAI Label app."""
    click.echo(click.format_filename(APP if name == APP.name else find_model(name)))


@main.command()
@click.option(
    "-o", "--output", default="cupdisc-demo", show_default=True, type=_FOLDER, help="Folder for the results."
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


def _load(model: str, device: str) -> Model:
    if device == "cpu":
        return load_model(model)

    from cupdisc.gpu import model_on_gpu  # only now, since MONAI takes seconds to import

    return model_on_gpu(find_model(model))


def _segment(photos: Mapping[str, Path], output: Path, model: Model, known: Known = NOTHING_KNOWN) -> None:
    try:
        results = segment_to_folder(model, photos, output, known)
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
    click.echo(describe(statuses.elements()))
    if len(photos) == 1 and not statuses["failed"]:
        interval = f"90% interval {row['vcdr_low']:.2f} to {row['vcdr_high']:.2f}"
        click.echo(f"vCDR {row['vcdr']:.2f} ({interval}){row['reason'] and ', but '}{row['reason']}")
    click.echo(f"Report: {click.format_filename(output / REPORT)}")
    sys.exit(1 if statuses["failed"] else 0)
