"""The training runs behind the few-label figures, on the research data."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import find_model
from cupdisc.io.cases import Case
from cupdisc.training.workflows import train
from custom_networks.data.datalists import in_split, labelled_list, train_and_val
from custom_networks.handlers.checkpoints import LAST_CHECKPOINT
from custom_networks.networks import cup_network
from custom_networks.transforms import LoadDiscPatchd
from custom_networks.transforms.sample import Sample
from custom_networks.transforms.tensors import batch_of
from scripts.experiments.records import Record, has_record, read_records, write_record

BUNDLE = find_model("svae_cup_seg")
WITH_CUPS = ("refuge-zeiss", "refuge-canon", "drishti/train")
POOL = (*WITH_CUPS, "palm", "acrima", "mexico")
VAL_SHARE = 0.1


@dataclass(frozen=True)
class Recipe:
    """Overlays and overrides on `train.json`. With no `overlays` at all, it is the constant mean cup.

    Attributes:
        gvae: the recipe's name for the GVAE that its runs share; None if it uses no unlabelled photo.
    """

    overlays: Sequence[str] | None
    gvae: str | None = None
    overrides: dict[str, object] = field(default_factory=dict)


RECOMMENDED = Recipe([], gvae="recommended")


@dataclass(frozen=True)
class Experiment:
    """Runs in the folder `output`. Each leaves a record, and is not done again."""

    data: Path
    output: Path

    def samples(self, names: Sequence[str], split: str) -> list[Sample]:
        return in_split(labelled_list(self._folders(names)), split, self.data / "splits.csv")

    def draw(self, labels: int, seed: int) -> dict[str, list[Sample]]:
        """The labelled photos that a run sees."""
        samples = labelled_list(self._folders(WITH_CUPS))
        return train_and_val(
            samples, splits=self.data / "splits.csv", val_share=VAL_SHARE, seed=seed, count=labels
        )

    def folder(self, method: str, labels: int, seed: int) -> Path:
        return self.output / f"{method}-{labels}-{seed}"

    def gvae_folder(self, name: str) -> Path:
        return self.output / f"gvae-{name}"

    def records(self) -> list[Record]:
        return read_records(self.output)

    def run(self, method: str, recipe: Recipe, *, labels: int, seed: int, scored: Sequence[Sample]) -> None:
        folder = self.folder(method, labels, seed)
        if has_record(folder):
            return
        drawn = self.draw(labels, seed)
        if recipe.overlays is None:
            model, training = mean_cup(drawn["train"]), {"steps": 0, "minutes": 0}
            folder.mkdir(parents=True, exist_ok=True)
        else:
            training = self._timed_training(recipe, folder, label_count=labels, seed=seed)
            model = Model(folder)
        cases = [Case(each["name"], each["image"], each["truth"]) for each in scored]
        evaluation = evaluate_cases(model, cases)
        last = evaluate_cases(other, cases) if (other := last_model(folder)) else evaluation
        dice = [scores.cup_dice for scores in evaluation.scores.values()]
        evaluation.write(folder)
        record = {
            "method": method,
            "labels": labels,
            "seed": seed,
            "train_labels": len(drawn["train"]),
            "val_labels": len(drawn["val"]),
            **training,
            "photos": len(dice),
            "cup_dice": round(float(np.mean(dice)), 4),
            "cup_dice_sd": round(float(np.std(dice, ddof=1)), 4),
            "last_step_cup_dice": round(last.estimates["cup_dice"].mean or 0, 4),
            "vcdr_error": round(evaluation.estimates["vcdr_error"].mean or 0, 4),
        }
        write_record(folder, record)

    def train(self, recipe: Recipe, folder: Path, **overrides: object) -> None:
        """Train a recipe's SVAE into `folder`. Its GVAE must be trained."""
        if recipe.gvae:
            overrides["gvae_dir"] = str(self.gvae_folder(recipe.gvae))
        self._run_configs(recipe, [], folder, dataset_dir=self._folders(WITH_CUPS), **overrides)

    def train_gvae(self, recipe: Recipe) -> None:
        if recipe.gvae and not (finished := self.gvae_folder(recipe.gvae) / "finished").exists():
            self._run_configs(recipe, ["gvae"], finished.parent)
            finished.touch()

    def _run_configs(self, recipe: Recipe, last: Sequence[str], folder: Path, **overrides: Any) -> None:
        pool = self._folders(POOL) if recipe.gvae else None
        options: dict[str, Any] = {
            "splits": str(self.data / "splits.csv"),
            "unlabelled_dir": pool,
            **recipe.overrides,
        }
        train(BUNDLE, ["train", *(recipe.overlays or ()), *last], folder, **options, **overrides)

    def _timed_training(self, recipe: Recipe, folder: Path, **draw: int) -> Record:
        self.train_gvae(recipe)
        start = time.monotonic()
        self.train(recipe, folder, val_share=VAL_SHARE, **draw)
        minutes = round((time.monotonic() - start) / 60, 1)
        steps = torch.load(folder / LAST_CHECKPOINT, "cpu", weights_only=True)["trainer"]["iteration"]
        return {"steps": steps, "minutes": minutes}

    def _folders(self, names: Sequence[str]) -> list[str]:
        return [str(self.data / name) for name in names]


def last_model(folder: Path) -> Model | None:
    """A run's model with the weights of its last step, if validation chose others."""
    if not (folder / LAST_CHECKPOINT).is_file():
        return None
    checkpoint = torch.load(folder / LAST_CHECKPOINT, "cpu", weights_only=True)
    if checkpoint["best"][1] in (
        -1,
        checkpoint["trainer"]["iteration"] // checkpoint["trainer"]["epoch_length"],
    ):
        return None
    model = Model(folder)
    network = cup_network(settings=model.settings).eval().requires_grad_(False)
    network.load_state_dict(checkpoint["parts"]["model"])
    model.network = lambda crop: network(batch_of([crop]))[0].numpy()
    return model


def labelled_crops(model: Model, samples: Sequence[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """The crops that a model's network sees of labelled photos, and their cups from 0 to 1."""
    settings = model.settings
    patches = list(map(LoadDiscPatchd(settings=settings, context=1, locator=model.locator), samples))
    images, labels = (
        np.stack(
            [
                each[key].crop(each["disc"].widened(settings.crop_scale), settings.crop_size)
                for each in patches
            ]
        )
        for key in ("image", "label")
    )
    return images, labels[..., 1] / np.float32(255)


def mean_cup(samples: Sequence[Sample]) -> Model:
    """The bundle's pipeline around a network that ignores the photo, and gives these labels' mean cup."""
    model = Model(BUNDLE)
    _, cups = labelled_crops(model, samples)
    logits = torch.from_numpy(cups.mean(axis=0)).logit(1e-3).numpy()
    model.network = lambda crop: logits[np.newaxis]
    return model


def runs_of(records: Sequence[Record], method: str, labels: int) -> list[Record]:
    return [run for run in records if (run["method"], int(run["labels"])) == (method, labels)]
