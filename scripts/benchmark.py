"""Time each interface on Drishti-GS photos. Run it on an idle machine, on Linux or macOS.

Commands are timed as whole processes, start-up and all outputs included.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from options import data_option
from PIL import Image

import cupdisc
from cupdisc.cli import model_option
from cupdisc.files import find_photos
from cupdisc.model import find_model

CUPDISC = [sys.executable, "-m", "cupdisc"]


@click.command(help=__doc__)
@data_option
@click.option(
    "--count", default=500, show_default=True, help="Photos in the folder; the set is repeated to fill it."
)
@model_option
def main(data: Path, count: int, model: str) -> None:
    labelled = data / "drishti" / "test"
    originals = list(find_photos([labelled / "images", data / "drishti" / "train" / "images"]).values())
    bundle = find_model(model)
    segment = [*CUPDISC, "segment", "--model", model]
    with TemporaryDirectory() as scratch:
        photos, output = Path(scratch, "photos"), Path(scratch, "output")
        photos.mkdir()
        for index, photo in enumerate(islice(cycle(originals), count)):
            shutil.copyfile(photo, photos / f"{index}.jpg")

        time_command("cupdisc segment", 1, [*segment, originals[0], "-o", output], repeats=5)
        time_command("cupdisc segment", count, [*segment, photos, "-o", output], repeats=3)
        time_command(
            "cupdisc evaluate",
            len(find_photos(labelled / "images")),
            [*CUPDISC, "evaluate", "--model", model, labelled],
        )
        inference = [
            sys.executable,
            "-m",
            "monai.bundle",
            "run",
            f"--config_file={bundle}/configs/inference.json",
        ]
        inference += [f"--bundle_root={bundle}", f"--output_dir={output}", "--dataset_dir"]
        time_command("monai.bundle run", 1, [*inference, originals[0]])
        time_command("monai.bundle run", count, [*inference, photos])
    time_call("cupdisc.segment(), warm", partial(cupdisc.segment, model=model), originals)
    time_call("decoding alone", lambda photo: Image.open(photo).load(), originals)


def time_command(title: str, count: int, command: Sequence[str | Path], *, repeats: int = 1) -> None:
    """Print the median time of a command, and its peak memory."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds.append(time.perf_counter() - start)
        if status:
            raise click.ClickException(f"{title} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    report(title, count, statistics.median(seconds), f"{megabytes:6.0f} MB")


def time_call(title: str, call: Callable[[Path], object], photos: Sequence[Path]) -> None:
    call(photos[0])
    start = time.perf_counter()
    for photo in photos:
        call(photo)
    report(title, len(photos), time.perf_counter() - start, "  one core")


def report(title: str, count: int, seconds: float, note: str) -> None:
    click.echo(f"{title:24}{count:6} photos{seconds:8.2f} s{count / seconds:7.1f} photos/s{note}")


if __name__ == "__main__":
    main()
