"""Measure what each part of the SVAE bundle's train.json is worth, with 50 labels and half the schedule.

No test photo is read. Run it again after an interruption, and it goes on from the last epoch.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from scripts.experiments.svae_runs import WITH_CUPS, Experiment, Recipe, runs_of
from scripts.research_data import data_option

LABELS = 50
EPOCHS = 6


def labels_alone(**overrides: object) -> Recipe:
    return Recipe(["plain"], overrides={"epochs": EPOCHS, **overrides})


def with_unlabelled(**overrides: object) -> Recipe:
    return Recipe([], gvae="recommended", overrides={"epochs": EPOCHS, **overrides})


RECIPES = {
    "labels-alone": labels_alone(),
    "plain-encoder": labels_alone(settings_changes={"network": {"encoder": "plain"}}),
    "full-encoder-rate": labels_alone(mobilenet_share=1),
    "no-colour": labels_alone(**{"augmentation::camera::prob": 0}),
    "no-dice": labels_alone(dice_weight=0),
    "kl-0.01": labels_alone(kl_weight=0.01),
    "latent-0.1": with_unlabelled(unlabelled_batch_size=0),
    "latent-1": with_unlabelled(unlabelled_batch_size=0, latent_weight=1),
    "latent-0.1-consistency": with_unlabelled(),
}


@click.command(help=__doc__)
@data_option
@click.option(
    "-o", "--output", default="runs/svae_ablations", show_default=True, type=click.Path(path_type=Path)
)
@click.option("--seed", "seeds", multiple=True, default=[0, 1], show_default=True)
def main(data: Path, output: Path, seeds: Sequence[int]) -> None:
    experiment = Experiment(data, output)
    for seed in seeds:
        # The val split alone is too small to tell these runs apart.
        drawn = {sample["image"] for part in experiment.draw(LABELS, seed).values() for sample in part}
        others = [sample for sample in experiment.samples(WITH_CUPS, "train") if sample["image"] not in drawn]
        for name, recipe in RECIPES.items():
            experiment.run(
                name,
                recipe,
                labels=LABELS,
                seed=seed,
                scored=[*experiment.samples(WITH_CUPS, "val"), *others],
            )
    for name in RECIPES:
        dice = [run["cup_dice"] for run in runs_of(experiment.records(), name, LABELS)]
        click.echo(f"{name:24}{np.mean(dice):.3f}  ({', '.join(f'{each:.3f}' for each in dice)})")


if __name__ == "__main__":
    main()
