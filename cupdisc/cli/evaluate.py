"""`cupdisc evaluate`."""

import sys
from pathlib import Path

import click

from cupdisc.cli.options import FOLDER, device_option, load_on_device, model_option
from cupdisc.io.diagnoses import read_diagnoses
from cupdisc.io.folders import REPORT
from cupdisc.io.splits import SPLITS, Splits
from cupdisc.study.labels import find_labelled


@click.command()
@click.argument("labelled", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=FOLDER,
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
@device_option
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

    LABELLED holds images/ and masks/, matched by name, or is a public data set in its own layout,
    or a results folder with corrected outlines.
    """
    if split and not splits:
        raise click.UsageError("--split needs --splits")
    cases = find_labelled(labelled, masks_optional=bool(diagnoses))
    if splits:
        cases = Splits(splits).choose(cases, split or "test", photo_of=lambda case: case.photo)
    if accepted := sum(case.accepted for case in cases):
        click.echo(
            f"Outlines that a model drew and a person only accepted, which flatter that model: {accepted}",
            err=True,
        )
    glaucoma = read_diagnoses(diagnoses, cases) if diagnoses else None

    from cupdisc.evaluation.evaluate import evaluate_cases  # SciPy is slow to import

    evaluation = evaluate_cases(load_on_device(model, device), cases, output, glaucoma)
    click.echo(evaluation)
    if output:
        click.echo(f"Report: {click.format_filename(output / REPORT)}", err=True)
    sys.exit(1 if evaluation.failed else 0)
