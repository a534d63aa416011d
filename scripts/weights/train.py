"""Train a bundle's shipped weights again, with its own configs.

Run it again after an interruption, and it goes on from the last epoch.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.training.workflows import train
from scripts.experiments import svae_runs
from scripts.research_data import data_option
from scripts.weights.distilling import BUNDLE, distil, sources, teach
from scripts.weights.labelling import has_clear_disc, is_clear, label_photos

# Each set's share of the batches. In a pair, experts outlined the first sets, and a model the second.
FIRST_LOCATOR_SHARES = {"refuge-zeiss": 0.17, "refuge-canon": 0.23, "drishti/train": 0.13, "palm": 0.47}
LOCATOR_SHARES = (
    {"refuge-zeiss": 0.06, "refuge-canon": 0.12, "drishti/train": 0.07, "palm": 0.27},
    {"mexico": 0.3, "hygd": 0.14, "acrima": 0.04},
)
QUALITY_SHARES = (
    {"refuge-zeiss": 0.18, "refuge-canon": 0.16, "drishti/train": 0.12, "palm": 0.04},
    {"mexico": 0.2, "hygd": 0.12, "acrima": 0.18},
)
SVAE_SHARES = [0.35, 0.35, 0.3]  # in the order of svae_runs.WITH_CUPS
SVAE_EPOCHS = 30
SVAE_HELPERS = {"locator": "locator", "quality": "quality", "disc": "model"}  # copies of the default model's


@click.command(help=__doc__)
@data_option
@click.argument("name", default=DEFAULT_MODEL, type=click.Choice([DEFAULT_MODEL, svae_runs.BUNDLE.name]))
@click.option("-o", "--output", default="runs/weights", show_default=True, type=click.Path(path_type=Path))
@click.option("--install", is_flag=True, help="Replace the shipped weights with the result.")
def main(data: Path, name: str, output: Path, install: bool) -> None:
    model = train_beal(data.resolve(), output) if name == DEFAULT_MODEL else train_svae(data, output)
    if install:
        shutil.copytree(model / "models", find_model(name) / "models", dirs_exist_ok=True)
        copy_helpers()
    click.echo(f"The model is in {model}")


def train_beal(data: Path, output: Path) -> Path:
    """Each stage's folder holds the networks of those before it."""
    first = train_locator(BUNDLE, output / "first-locator", _sources(data, data, (FIRST_LOCATOR_SHARES, {})))
    student = distil(teach(first, data, output), data, output)
    return train_quality(refine_locator(student, data, output), data, output)


def train_locator(start: Path, folder: Path, options: dict[str, Any]) -> Path:
    if not (folder / "models/locator.onnx").is_file():
        train(BUNDLE, ["train_locator"], folder, bundle_root=start, **options)
    return folder


def refine_locator(start: Path, data: Path, output: Path) -> Path:
    """It goes on with the clinics' photos too, whose discs `start` labels."""
    labels = label_photos(start, data, output / "discs", keep=has_clear_disc)
    options = _sources(data, labels, LOCATOR_SHARES)
    options |= {"network::weights": start / "models/locator.pt", "pretrained": False, "learning_rate": 0.0015}
    return train_locator(
        start, output / "locator", options | {"val_interval": "$@train::trainer::max_epochs"}
    )


def train_quality(student: Path, data: Path, output: Path, **overrides: Any) -> Path:
    if not ((folder := output / "quality") / "models/quality.onnx").is_file():
        labels = label_photos(student, data, output / "clear", keep=is_clear)
        options = _sources(data, labels, QUALITY_SHARES) | overrides
        train(BUNDLE, ["train_locator", "train_quality"], folder, bundle_root=student, **options)
    return folder


def _sources(data: Path, labels: Path, shares: Sequence[dict[str, float]]) -> dict[str, Any]:
    parts = zip((data, labels), shares, strict=True)
    return sources(data, {root / name: share for root, part in parts for name, share in part.items()})


def train_svae(data: Path, output: Path) -> Path:
    """First the GVAE, then the SVAE on every label."""
    experiment, model = svae_runs.Experiment(data, output), output / "svae"
    experiment.train_gvae(svae_runs.RECOMMENDED)
    if not (model / "models/model.onnx").is_file():
        experiment.train(svae_runs.RECOMMENDED, model, source_shares=SVAE_SHARES, epochs=SVAE_EPOCHS)
    return model


def copy_helpers() -> None:
    for helper, original in SVAE_HELPERS.items():
        for file in (find_model(DEFAULT_MODEL) / "models").glob(f"{original}.*"):
            shutil.copyfile(file, svae_runs.BUNDLE / "models" / f"{helper}{file.suffix}")


if __name__ == "__main__":
    main()
