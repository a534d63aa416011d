"""Ask why BEAL gains what it does, by changing one thing at a time after the first seed's warm-up.

It scores the targets' train and val photos, and no choice behind the tables rests on it.
Run it again after an interruption, and it goes on from the last epoch.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from cupdisc.core.outlines import CUP
from cupdisc.evaluation.scores import label_for, score
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.cases import Case
from scripts.experiments.beal_runs import Experiment, discriminator_losses, research_targets, tables_option
from scripts.experiments.beal_table import TARGETS
from scripts.experiments.clinics import by_two_graders
from scripts.experiments.records import markdown
from scripts.research_data import data_option

# These run on REFUGE's Canon photos. Its graders are the source's, which gives BEAL its best chance.
VARIANTS: dict[str, tuple[str, dict[str, object]]] = {
    "lambda_0": ("λ = 0", {}),
    "beal_joint": (
        "one pass for both cameras, with their batch statistics",
        {"train::trainer::frozen_statistics": False},
    ),
}


@click.command(help=__doc__)
@data_option
@tables_option
def main(data: Path, tables: Path) -> None:
    experiment = Experiment(data.resolve(), tables.resolve())
    drishti, canon = research_targets(experiment.data)
    baseline = experiment.on_source("baseline", 0)
    rows = []
    for target in (drishti, canon):
        models = {"baseline": baseline, "BEAL": experiment.adapted("beal", target, 0)}
        for name, (title, overrides) in VARIANTS.items() if target == canon else ():
            models[f"BEAL, {title}"] = experiment.adapted(name, target, 0, **overrides)
        for title, folder in models.items():
            scores = _scores(folder, target.cases("train", "val"))
            losses = " and ".join(f"{loss:.2f}" for loss in discriminator_losses(folder).values())
            rows.append([f"{TARGETS[target.name]}: {title}", *_cells(scores), losses])
    half = _scores(baseline, list(map(by_two_graders, drishti.cases("train", "val"))))
    rows.insert(1, ["The same, against what two of the four graders outline", *_cells(half), ""])
    header = ["", "Cup Dice", "Disc Dice", "Cup area", "Disc area", "Discriminators' losses"]
    click.echo(markdown(header, rows))


def _scores(folder: Path, cases: Sequence[Case]) -> np.ndarray:
    """For each case: cup and disc Dice, and then each one's area over the truth's."""
    by_name = {case.name: case for case in cases}

    def row(name: str, outcome: Outcome) -> list[float]:
        scores = score(outcome, label := label_for(outcome, by_name[name].labels))
        mask = outcome.mask if isinstance(outcome, Segmentation) else np.zeros_like(label)
        areas = [float(np.sum(mask >= part) / np.sum(label >= part)) for part in (CUP, 1)]
        return [scores.cup_dice, scores.disc_dice, *areas]

    return np.array(list(segment_all(Model(folder), {case.name: case.photo for case in cases}, row)))


def _cells(scores: np.ndarray) -> list[str]:
    dice, areas = scores[:, :2].mean(axis=0), np.median(scores[:, 2:], axis=0)
    return [*(f"{each:.3f}" for each in dice), *(f"{each - 1:+.0%}" for each in areas)]


if __name__ == "__main__":
    main()
