"""The training runs behind the few-label figures, on the research data."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from bundle_runs import train

from cupdisc.cases import Case, Splits, find_cases
from cupdisc.jobs import evaluate_cases
from cupdisc.model import Model, find_model
from custom_networks.datalists import labelled_list, train_and_val
from custom_networks.handlers.checkpoints import LAST_CHECKPOINT
from custom_networks.transforms import LoadDiscPatchd

BUNDLE = find_model("svae_cup_seg")
WITH_CUPS = ["refuge-zeiss", "refuge-canon", "drishti/train"]
POOL = [*WITH_CUPS, "palm", "acrima", "mexico"]
VAL_SHARE = 0.1

Record = dict[str, Any]


@dataclass(frozen=True)
class Recipe:
    """Overlays and overrides on `train.json`. With no `overlays` at all, it is the constant mean cup.

    Attributes:
        gvae: the recipe's name for the GVAE that its runs share; None if it uses no unlabelled photo.
    """

    overlays: Sequence[str] | None
    gvae: str | None = None
    overrides: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Study:
    """Runs in the folder `output`. Each leaves a record, and is not done again."""

    data: Path
    output: Path

    def cases(self, names: Sequence[str], split: str) -> list[Case]:
        cases = [case for name in names for case in find_cases(self.data / name)]
        return Splits(self.data / "splits.csv").choose(cases, split, photo_of=lambda case: case.photo)

    def draw(self, labels: int, seed: int) -> dict[str, list[dict[str, Any]]]:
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
        return [json.loads(file.read_bytes()) for file in sorted(self.output.glob("*/record.json"))]

    def run(self, method: str, recipe: Recipe, *, labels: int, seed: int, scored: Sequence[Case]) -> None:
        folder, drawn = self.folder(method, labels, seed), self.draw(labels, seed)
        if (folder / "record.json").is_file():
            return
        if recipe.overlays is None:
            model, training = mean_cup(drawn["train"]), {"steps": 0, "minutes": 0}
            folder.mkdir(parents=True, exist_ok=True)
        else:
            training = self._train(recipe, folder, label_count=labels, seed=seed)
            model = Model(folder)
        evaluation = evaluate_cases(model, scored)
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
            "vcdr_error": round(evaluation.estimates["vcdr_error"].mean or 0, 4),
        }
        (folder / "record.partial").write_text(json.dumps(record), encoding="utf-8")
        (folder / "record.partial").replace(folder / "record.json")

    def _train(self, recipe: Recipe, folder: Path, **draw: int) -> Record:
        configs = ["train", *(recipe.overlays or ())]
        options = {"splits": str(self.data / "splits.csv"), **recipe.overrides}
        if recipe.gvae:
            gvae = self.gvae_folder(recipe.gvae)
            options["unlabelled_dir"] = self._folders(POOL)
            if not (gvae / "finished").exists():
                train(BUNDLE, [*configs, "gvae"], gvae, **options)
                (gvae / "finished").touch()
            options["gvae_dir"] = str(gvae)
        start = time.monotonic()
        train(
            BUNDLE,
            configs,
            folder,
            dataset_dir=self._folders(WITH_CUPS),
            val_share=VAL_SHARE,
            **options,
            **draw,
        )
        minutes = round((time.monotonic() - start) / 60, 1)
        steps = torch.load(folder / LAST_CHECKPOINT, "cpu", weights_only=True)["trainer"]["iteration"]
        return {"steps": steps, "minutes": minutes}

    def _folders(self, names: Sequence[str]) -> list[str]:
        return [str(self.data / name) for name in names]


def mean_cup(samples: Sequence[dict[str, Any]]) -> Model:
    """The bundle's pipeline around a network that ignores the photo, and gives these labels' mean cup."""
    model = Model(BUNDLE)
    settings = model.settings
    load = LoadDiscPatchd(settings=settings, context=1, locator=model.locator)
    cups = [
        patches["label"].crop(patches["disc"].widened(settings.crop_scale), settings.crop_size)[..., 1]
        for patches in map(load, samples)
    ]
    logits = torch.tensor(np.mean(cups, axis=0) / 255, dtype=torch.float32).logit(1e-3).numpy()
    model.network = lambda crop: logits[np.newaxis]
    return model
