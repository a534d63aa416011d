"""Train a bundle's shipped weights again, with its own configs.

Run it again after an interruption, and it goes on from the last epoch.
"""

import shutil
from pathlib import Path
from typing import Any

import click

from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.training.workflows import train
from scripts.experiments import svae_runs
from scripts.research_data import data_option
from scripts.weights.distilling import MODEL_LABELLED_SHARES, distil

# Each labelled set's share of the batches. The locator needs PALM's atrophy most; the segmenter needs cups.
LOCATOR_SHARES = {"refuge-zeiss": 0.17, "refuge-canon": 0.23, "drishti/train": 0.13, "palm": 0.47}
SEGMENTER_SHARES = {"refuge-zeiss": 0.31, "refuge-canon": 0.27, "drishti/train": 0.32, "palm": 0.1}
SEGMENTER_EPOCHS = 33
SVAE_SHARES = [0.35, 0.35, 0.3]  # in the order of svae_runs.WITH_CUPS
SVAE_EPOCHS = 30
SVAE_HELPERS = {"locator": "locator", "disc": "model"}  # each is a copy of this network of the default model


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
    """First the locator, then a teacher behind it, and then its student."""

    def sources(shares: dict[str, float]) -> dict[str, Any]:
        return {
            "dataset_dir": [str(data / name) for name in shares],
            "source_shares": list(shares.values()),
            "splits": str(data / "splits.csv"),
        }

    locator, teacher = output / "locator", output / "teacher"
    if not (locator / "models/locator.onnx").is_file():
        train(find_model(DEFAULT_MODEL), ["train_locator"], locator, **sources(LOCATOR_SHARES))
    if not (teacher / "models/model.onnx").is_file():
        targets = [str(data / name) for name in MODEL_LABELLED_SHARES]
        train(
            locator,
            ["train"],
            teacher,
            **sources(SEGMENTER_SHARES),
            target_dir=targets,
            epochs=SEGMENTER_EPOCHS,
        )
    return distil(teacher, data, output)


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
