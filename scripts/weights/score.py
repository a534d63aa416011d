"""Print the model card's figures: a model's scores on the public sets, from whole photos."""

from dataclasses import astuple, replace
from pathlib import Path

import click
import numpy as np

from cupdisc.cli.options import model_option
from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.evaluation.summary import Estimate, Evaluation
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model, load_model
from cupdisc.io.cases import Case
from cupdisc.io.diagnoses import read_diagnoses
from cupdisc.io.patients import find_patients
from cupdisc.io.splits import SPLITS
from cupdisc.study.row import status_summary
from scripts.experiments.beal_runs import Experiment, research_targets, tables_option
from scripts.research_data import cases_in, data_option
from scripts.weights.left_out import teacher_and_student

LABELLED = {
    "test": ["drishti/test", "refuge-canon", "palm", "idrid"],
    "val": ["drishti/train", "refuge-canon", "refuge-zeiss", "palm"],
}
UNLABELLED = {"test": ["acrima", "hygd", "mexico"], "val": ["hygd"]}


@click.command(help=__doc__)
@data_option
@click.option(
    "--split", default="test", show_default=True, type=click.Choice(SPLITS[1:]), help="Tune on val only."
)
@model_option
@click.option("--left-out", is_flag=True, help="Score each camera with a model trained without it, instead.")
@tables_option
def main(data: Path, split: str, model: str, left_out: bool, tables: Path) -> None:
    if left_out:
        score_left_out(Experiment(data.resolve(), tables.resolve()), split)
        return
    loaded = load_model(model)
    for name in LABELLED[split]:
        evaluation = evaluate_cases(loaded, cases_in(data, name, split))
        click.echo(f"\n{name}, {split}\n{evaluation}")
        if name.startswith("drishti"):
            compare_with_graders(evaluation, data / name)
    for name in UNLABELLED[split]:
        click.echo(f"\n{name}, {split}")
        count_found(loaded, cases_in(data, name, split), data / name)


def score_left_out(experiment: Experiment, split: str) -> None:
    for camera in (*research_targets(experiment.data), experiment.source):
        splits = ("train", "val") if split == "val" or camera == experiment.source else (split,)
        for stage, folder in zip(
            ("teacher", "student"), teacher_and_student(experiment, camera), strict=True
        ):
            evaluation = evaluate_cases(Model(folder), camera.cases(*splits))
            click.echo(f"\n{camera.name}, {' and '.join(splits)}, by the {stage}\n{evaluation}")


def compare_with_graders(evaluation: Evaluation, folder: Path) -> None:
    """Against the mean of the four CDR values that Drishti-GS's graders gave each photo."""
    differences = []
    for name, scores in evaluation.scores.items():
        stem = Path(name).stem
        differences.append(
            np.nan_to_num(scores.vcdr) - np.loadtxt(folder / "GT" / stem / f"{stem}_cdrValues.txt").mean()
        )
    for title, values in (("absolute error", np.abs(differences)), ("bias", np.array(differences))):
        _, mean, low, high = astuple(Estimate.of(values))
        click.echo(f"Against the graders' CDR, {title}: {mean:.3f} ({low:.3f} to {high:.3f})")


def count_found(model: Model, cases: list[Case], folder: Path) -> None:
    photos = {case.name: case.photo for case in cases}
    click.echo(status_summary(segment_all(model, photos, lambda name, outcome: outcome.status)))
    if (table := folder / "glaucoma.csv").is_file():
        click.echo(evaluate_cases(model, cases, diagnoses=read_diagnoses(table, cases)))
    elif (table := folder / "Labels.csv").is_file():
        patients = find_patients(photos, table)
        cases = [replace(case, patient=patients[case.name]) for case in cases]
        diagnoses = read_diagnoses(table, cases, titles={"glaucoma": "Label"}, positive=["GON+"])
        click.echo(evaluate_cases(model, cases, diagnoses=diagnoses))


if __name__ == "__main__":
    main()
