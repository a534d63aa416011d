"""Print the model card's figures: a model's scores on the public sets, from whole photos."""

import csv
from dataclasses import astuple
from pathlib import Path

import click
import numpy as np
from options import data_option
from scipy.stats import mannwhitneyu

from cupdisc.batch import segment_all
from cupdisc.cases import SPLITS, Splits, find_cases
from cupdisc.cli import model_option
from cupdisc.evaluation import Estimate, Evaluation
from cupdisc.files import find_photos
from cupdisc.jobs import evaluate_cases
from cupdisc.model import Model, load_model
from cupdisc.results import describe
from cupdisc.segmentation import Segmentation

LABELLED = {
    "test": ["drishti/test", "refuge-canon", "palm", "idrid"],
    "val": ["drishti/train", "refuge-canon", "refuge-zeiss", "palm"],
}
UNLABELLED = {"test": ["acrima", "mexico"], "val": []}


@click.command(help=__doc__)
@data_option
@click.option(
    "--split", default="test", show_default=True, type=click.Choice(SPLITS[1:]), help="Tune on val only."
)
@model_option
def main(data: Path, split: str, model: str) -> None:
    splits, loaded = Splits(data / "splits.csv"), load_model(model)
    for name in LABELLED[split]:
        cases = splits.choose(find_cases(data / name), split, photo_of=lambda case: case.photo)
        evaluation = evaluate_cases(loaded, cases)
        click.echo(f"\n{name}, {split}\n{evaluation}")
        if name.startswith("drishti"):
            compare_with_graders(evaluation, data / name)
    for name in UNLABELLED[split]:
        click.echo(f"\n{name}, {split}")
        photos = splits.choose(list(find_photos(data / name / "images").values()), split, photo_of=Path)
        count_found(loaded, photos, data / name / "glaucoma.csv")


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


def count_found(model: Model, photos: list[Path], diagnoses: Path) -> None:
    outcomes = dict(segment_all(model, {photo.stem: photo for photo in photos}, lambda *pair: pair))
    click.echo(describe(outcome.status for outcome in outcomes.values()))
    if diagnoses.is_file():
        with diagnoses.open(newline="", encoding="utf-8") as lines:
            ill = {row["name"] for row in csv.DictReader(lines) if row["glaucoma"] == "1"}
        vcdr = {
            name: outcome.vcdr if isinstance(outcome, Segmentation) else 0
            for name, outcome in outcomes.items()
        }
        groups = [[vcdr[name] for name in vcdr if (name in ill) == is_ill] for is_ill in (True, False)]
        auc = mannwhitneyu(*groups).statistic / len(groups[0]) / len(groups[1])
        click.echo(f"AUC of vCDR for glaucoma: {auc:.3f}")


if __name__ == "__main__":
    main()
