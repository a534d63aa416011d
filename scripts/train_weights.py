"""Train the shipped weights again, with the bundle's own configs: first the locator, then the segmenter.

Run it again after an interruption, and it goes on from the last epoch.
"""

import shutil
import subprocess
import sys
from pathlib import Path

import click
from options import data_option

from cupdisc.model import DEFAULT_MODEL, find_model
from custom_networks.handlers.checkpoints import LAST_CHECKPOINT

# Each labelled set's share of the batches. The locator needs PALM's atrophy most; the segmenter needs cups.
LOCATOR_SHARES = {"refuge-zeiss": 0.17, "refuge-canon": 0.23, "drishti/train": 0.13, "palm": 0.47}
SEGMENTER_SHARES = {"refuge-zeiss": 0.31, "refuge-canon": 0.27, "drishti/train": 0.32, "palm": 0.1}
UNLABELLED = ["acrima", "mexico"]
SEGMENTER_EPOCHS = 33


@click.command(help=__doc__)
@data_option
@click.option("-o", "--output", default="runs/weights", show_default=True, type=click.Path(path_type=Path))
@click.option("--install", is_flag=True, help="Replace the shipped weights with the result.")
def main(data: Path, output: Path, install: bool) -> None:
    shipped = find_model(DEFAULT_MODEL)
    locator, model = output / "locator", output / "model"
    train("train_locator", shipped, locator / "models/locator.onnx", data, LOCATOR_SHARES)
    targets = [str(data / name) for name in UNLABELLED]
    train(
        "train",
        locator,
        model / "models/model.onnx",
        data,
        SEGMENTER_SHARES,
        target_dir=targets,
        epochs=SEGMENTER_EPOCHS,
    )
    if install:
        shutil.copytree(model / "models", shipped / "models", dirs_exist_ok=True)
    click.echo(f"The model is in {model}")


def train(
    config: str, bundle: Path, export: Path, data: Path, shares: dict[str, float], **overrides: object
) -> None:
    """Run a bundle's config, unless the export that it ends with is there."""
    if export.is_file():
        return
    output = export.parent.parent
    options = {
        "config_file": str(bundle / "configs" / f"{config}.json"),
        "bundle_root": str(bundle),
        "dataset_dir": [str(data / name) for name in shares],
        "source_shares": list(shares.values()),
        "splits": str(data / "splits.csv"),
        "output_dir": str(output),
        "resume": (output / LAST_CHECKPOINT).is_file(),
        **overrides,
    }
    arguments = [f"--{name}={value!r}" for name, value in options.items()]
    if status := subprocess.call([sys.executable, "-m", "monai.bundle", "run", *arguments]):
        sys.exit(status)


if __name__ == "__main__":
    main()
