"""The training runs from one labelled camera to others, on the research data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.inference.bundle_configs import config_value
from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.io.cases import Case, find_cases
from cupdisc.io.splits import Splits
from cupdisc.io.tables import write_table
from cupdisc.training.workflows import train
from scripts.experiments.records import Record, has_record, write_record

BUNDLE = find_model(DEFAULT_MODEL)
SOURCE = "refuge-zeiss"
# The source has only crops of the disc, so PALM shows the locator whole photos. It is no target.
LOCATOR_SETS = (SOURCE, "palm")
LOCATOR_EPOCHS = 12
LONG_EPOCHS = 20


@dataclass(frozen=True)
class Camera:
    """`folder` holds its `train` and `val` photos, and `test_folder` its `test` photos."""

    name: str
    folder: Path
    test_folder: Path
    splits: Path

    def cases(self, *splits: str) -> list[Case]:
        table = Splits(self.splits)
        return [
            case
            for split in splits
            for case in table.choose(
                find_cases(self.test_folder if split == "test" else self.folder),
                split,
                photo_of=lambda case: case.photo,
            )
        ]


def research_targets(data: Path) -> list[Camera]:
    return [
        Camera("drishti", data / "drishti/train", data / "drishti/test", data / "splits.csv"),
        Camera("refuge-canon", data / "refuge-canon", data / "refuge-canon", data / "splits.csv"),
    ]


@dataclass(frozen=True)
class Experiment:
    """Runs in the folder `output`. A finished run is not done again.

    Attributes:
        overlays, overrides: change `train.json` for every run of the segmenter.
        locators: where the locators are kept, if not in `output`.
    """

    data: Path
    output: Path
    overlays: Sequence[str] = ()
    overrides: dict[str, object] = field(default_factory=dict)
    locators: Path | None = None

    @property
    def source(self) -> Camera:
        return Camera(SOURCE, self.data / SOURCE, self.data / SOURCE, self.data / "splits.csv")

    def locator(self, name: str = "locator", sets: Sequence[str] = LOCATOR_SETS) -> Path:
        """A bundle whose locator has seen only these sets' labels: by default, none of a target's."""
        folder = (self.locators or self.output) / name
        if not (folder / "models/locator.onnx").is_file():
            labelled, splits = [self.data / each for each in sets], self.data / "splits.csv"
            train(
                BUNDLE, ["train_locator"], folder, dataset_dir=labelled, splits=splits, epochs=LOCATOR_EPOCHS
            )
        return folder

    def on_source(self, method: str, seed: int) -> Path:
        """The model of `baseline` or `no_boundary`, which is the same for every target."""
        folder = self.output / f"{method}-{seed}"
        return self._train([method], folder, seed=seed)

    def supervised(self, target: Camera, seed: int) -> Path:
        folder = self.output / f"supervised-{target.name}-{seed}"
        return self._train(["supervised"], folder, seed=seed, target_dir=target.folder, splits=target.splits)

    def without(self, left_out: Camera) -> Path:
        """A model that has not seen a camera, but is otherwise trained much as the shipped one's teacher."""
        cameras = [camera for camera in (self.source, *research_targets(self.data)) if camera != left_out]
        is_source = left_out == self.source
        epochs = LONG_EPOCHS // 2 if is_source else LONG_EPOCHS  # the source has most of the labels
        return self._train(
            ["baseline"],
            self.output / f"without-{left_out.name}",
            bundle_root=self.locator("locator-canon", ("refuge-canon", "palm"))
            if is_source
            else self.locator(),
            dataset_dir=[*(camera.folder for camera in cameras), self.data / "palm"],
            source_shares=[0.45, 0.45, 0.1],
            epochs=epochs,
            val_interval=epochs,
        )

    def adapted(self, method: str, target: Camera, seed: int, **overrides: object) -> Path:
        """The model of `lambda_0`, `bal`, `eal` or `beal`; with `overrides` and a new name, a variant."""
        folder = self.output / f"{method}-{target.name}-{seed}"
        overlays = [method] if method in ("bal", "eal") else []
        overrides |= {"adversarial_weight": 0} if method == "lambda_0" else {}
        splits = self._splits_for_adapting(target)
        return self._train(overlays, folder, seed=seed, target_dir=target.folder, splits=splits, **overrides)

    def score(self, model: Model, method: str, target: Camera, seed: int, **extra: object) -> None:
        """Record a model's scores on the target's test photos."""
        evaluation = evaluate_cases(model, target.cases("test"))
        folder = self._record_folder(method, target, seed)
        folder.mkdir(parents=True, exist_ok=True)
        evaluation.write(folder)
        means = {
            name: round(evaluation.estimates[name].mean or 0, 4)
            for name in ("cup_dice", "disc_dice", "vcdr_error", "vcdr_bias")
        }
        counts = {"photos": len(evaluation.scores), "failed": evaluation.failed}
        record: Record = {"method": method, "target": target.name, "seed": seed, **counts, **means, **extra}
        write_record(folder, record)

    def is_scored(self, method: str, target: Camera, seed: int) -> bool:
        return has_record(self._record_folder(method, target, seed))

    def _record_folder(self, method: str, target: Camera, seed: int) -> Path:
        return self.output / "scores" / f"{method}-{target.name}-{seed}"

    def _train(self, overlays: Sequence[str], folder: Path, **overrides: object) -> Path:
        if not (folder / "models/model.onnx").is_file():
            options = {
                "bundle_root": self.locator(),
                "dataset_dir": self.data / SOURCE,
                "splits": self.data / "splits.csv",
                # One validation, at the end: the source's photos might choose weights from before adapting.
                "val_interval": self._setting("epochs"),
                **self.overrides,
                **overrides,
            }
            train(BUNDLE, ["train", *self.overlays, *overlays], folder, **options)  # type: ignore[arg-type]
        return folder

    def _setting(self, name: str) -> int:
        return config_value(BUNDLE, ["train", *self.overlays], name, **self.overrides)

    def _splits_for_adapting(self, target: Camera) -> Path:
        """The splits, with the target's `val` photos in `train`: no label of theirs is read."""
        parts = {
            "train": [*self.source.cases("train"), *target.cases("train", "val")],
            "val": self.source.cases("val"),
            "test": target.cases("test"),
        }
        file = self.output / f"splits-{target.name}.csv"
        rows = ({"file": str(case.photo), "split": split} for split, cases in parts.items() for case in cases)
        write_table(file, ["file", "split"], rows)
        return file


def discriminator_losses(folder: Path) -> Record:
    """Each discriminator's mean loss over the later half of its steps. Guessing gives 1.386."""
    events = EventAccumulator(str(folder / "logs")).Reload()
    losses: Record = {}
    for name in ("boundary_discriminator", "entropy_discriminator"):
        if f"loss/{name}" in events.Tags()["scalars"]:
            values = [event.value for event in events.Scalars(f"loss/{name}")]
            losses[name] = round(float(np.mean(values[len(values) // 2 :])), 3)
    return losses


tables_option = click.option(
    "--tables",
    default="runs/beal_tables",
    show_default=True,
    type=click.Path(path_type=Path),
    help="The runs of scripts/experiments/beal_table.py. Those that are needed and missing are trained.",
)
