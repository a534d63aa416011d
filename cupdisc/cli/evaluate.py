"""`cupdisc evaluate`."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from cupdisc.cli.options import (
    FOLDER,
    column_option,
    device_option,
    load_on_device,
    model_option,
    names_option,
    workers_option,
)
from cupdisc.io.diagnoses import check_both_kinds, read_diagnoses
from cupdisc.io.folders import REPORT
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.patients import find_patients, patients_table
from cupdisc.io.photo_table import PhotoTable
from cupdisc.io.splits import SPLITS, Splits
from cupdisc.io.subject import patient_key
from cupdisc.study.labels import find_labelled


@click.command()
@click.argument("labelled", type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=FOLDER,
    help="Also write masks, scores, and a report with plots and the worst cases.",
)
@click.option("--splits", type=click.Path(path_type=Path), help="A table with the columns file and split.")
@click.option(
    "--split", type=click.Choice(SPLITS), help="The split to score, with --splits.  [default: test]"
)
@click.option(
    "--diagnoses",
    type=click.Path(path_type=Path),
    metavar="TABLE",
    help="The columns file and glaucoma (1 or 0), for the ROC curve of vCDR. Masks are then optional.",
)
@click.option(
    "--positive", multiple=True, metavar="VALUE", help="Means glaucoma in --diagnoses, as GON+ does."
)
@click.option(
    "--negative", multiple=True, metavar="VALUE", help="Means none, where there are more than two values."
)
@names_option
@click.option(
    "--patients",
    type=click.Path(path_type=Path),
    metavar="TABLE",
    help="The columns file and patient, so that intervals resample patients.  "
    "[default: LABELLED/patients.csv, or --diagnoses if it has that column]",
)
@column_option
@workers_option
@model_option
@device_option
def evaluate(
    labelled: Path,
    output: Path | None,
    splits: Path | None,
    split: str | None,
    diagnoses: Path | None,
    positive: tuple[str, ...],
    negative: tuple[str, ...],
    names: NamePattern | None,
    patients: Path | None,
    titles: dict[str, str],
    model: str,
    device: str,
) -> None:
    """Score a model against outlines: Dice, surface distance and vCDR error.

    LABELLED holds images/ and masks/, matched by name, or is a public data set in its own layout,
    or a results folder with corrected outlines.
    """
    if split and not splits:
        raise click.UsageError("--split needs --splits")
    if (positive or negative) and not diagnoses:
        raise click.UsageError("--positive and --negative need --diagnoses")
    cases = find_labelled(labelled, masks_optional=bool(diagnoses))
    glaucoma = {}
    if diagnoses:
        glaucoma = read_diagnoses(diagnoses, cases, titles=titles, positive=positive, negative=negative)
    if splits:
        cases = Splits(splits, titles).choose(cases, split or "test", photo_of=lambda case: case.photo)
    table = patients or patients_table(labelled)
    if (
        not table
        and diagnoses
        and PhotoTable(diagnoses, titles=titles).table.find(titles.get("patient", "patient"))
    ):
        table = diagnoses
    found = find_patients({case.name: case.photo for case in cases}, table, names, titles)
    cases = [replace(case, patient=found.get(case.name) or patient_key(case.patient)) for case in cases]
    if accepted := sum(case.accepted for case in cases):
        click.echo(
            f"Outlines that a model drew and a person only accepted, which flatter that model: {accepted}",
            err=True,
        )
    if diagnoses:
        glaucoma = {case.name: glaucoma[case.name] for case in cases if case.name in glaucoma}
        check_both_kinds(list(glaucoma.values()), len(cases))

    from cupdisc.evaluation.evaluate import evaluate_cases  # SciPy is slow to import

    evaluation = evaluate_cases(load_on_device(model, device), cases, output, glaucoma)
    click.echo(evaluation)
    if output:
        click.echo(f"Report: {click.format_filename(output / REPORT)}", err=True)
    sys.exit(1 if evaluation.failed else 0)
