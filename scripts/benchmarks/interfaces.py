"""Time each interface on Drishti-GS photos. Run it on an idle machine, on Linux or macOS.

Commands are timed as whole processes, start-up and all outputs included. PARTS are all but gpu by default.
scripts/benchmarks/training.py times both bundles' training.
"""

import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pydicom
from PIL import Image

import cupdisc
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model, shipped_names
from cupdisc.io.cases import find_cases
from cupdisc.io.discovery import find_photos
from cupdisc.io.splits import Splits
from scripts.research_data import data_option

CUPDISC = [sys.executable, "-m", "cupdisc"]
# The longer side, and the extension. 3,744 pixels make 12 megapixels.
FORMS = {
    "512 px JPEG": (512, ".jpg"),
    "12 MP JPEG": (3744, ".jpg"),
    "PNG": (2048, ".png"),
    "DICOM": (2048, ".dcm"),
}
FORM_ORIGINALS, LABEL_COUNT, ADAPT_COUNT = 25, 50, 100


@dataclass(frozen=True)
class Bench:
    data: Path
    scratch: Path
    count: int
    originals: Sequence[Path]

    @property
    def output(self) -> Path:
        return self.scratch / "output"

    def folder(self, count: int) -> Path:
        """The originals, repeated to fill a new folder. No two have the same bytes."""
        folder = self.scratch / "photos"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        for index, photo in enumerate(islice(cycle(self.originals), count)):
            content, mark = photo.read_bytes(), index.to_bytes(8, "big")
            content = (
                mark + content[8:] if photo.suffix == ".dcm" else content + mark
            )  # where no reader looks
            (folder / f"{index}{photo.suffix}").write_bytes(content)
        return folder

    def command(self, title: str, count: int, command: Sequence[str | Path], *, repeats: int = 1) -> float:
        """Print and return the median time of a command, with its peak memory."""
        seconds = []
        for _ in range(repeats):
            shutil.rmtree(self.output, ignore_errors=True)  # or its results would be kept
            start = time.perf_counter()
            process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            seconds.append(time.perf_counter() - start)
            if status:
                raise click.ClickException(f"{title} failed")
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return report(title, count, statistics.median(seconds), f"{megabytes:6.0f} MB")

    def segment(self, title: str, count: int, *options: str, repeats: int = 1) -> float:
        command = [*CUPDISC, "segment", str(self.folder(count)), f"--output={self.output}"]
        return self.command(f"cupdisc segment{title}", count, [*command, *options], repeats=repeats)

    def outlined(self, camera: str, count: int) -> Path:
        """A labelled folder of a REFUGE camera's first `train` photos."""
        folder = self.scratch / f"{camera}-{count}"
        photos = list(find_photos(self.data / camera / "images").values())
        for photo in Splits(self.data / "splits.csv").choose(photos, "train", photo_of=Path)[:count]:
            for file in (photo, self.data / camera / "masks" / f"{photo.stem}.png"):
                link = folder / file.parent.name / file.name
                link.parent.mkdir(parents=True, exist_ok=True)
                link.unlink(missing_ok=True)
                link.symlink_to(file)
        return folder


def command_line(bench: Bench) -> None:
    bench.segment("", 1, repeats=5)
    a_photo = bench.segment("", bench.count, repeats=3) / bench.count
    decoding = time_call(
        "Decoding alone, on one core", lambda photo: Image.open(photo).load(), bench.originals
    )
    click.echo(f"cupdisc segment takes {a_photo / decoding:.1f} times as long as that decoding")
    bench.segment(", svae_cup_seg", bench.count, "--model", "svae_cup_seg")
    labelled = bench.data / "drishti/test"
    bench.command("cupdisc evaluate", len(find_photos(labelled / "images")), [*CUPDISC, "evaluate", labelled])


def large(bench: Bench) -> None:
    bench.segment("", 10 * bench.count)


def forms(bench: Bench) -> None:
    for title, (side, suffix) in FORMS.items():
        files = [bench.scratch / f"form{index}{suffix}" for index in range(FORM_ORIGINALS)]
        with ProcessPoolExecutor() as pool:  # a command's peak memory starts from this process's
            list(pool.map(partial(save_resized, side), bench.originals, files))
        click.echo(f"\nAs {title}")
        resaved = replace(bench, originals=files)
        resaved.segment("", 1, repeats=3)
        resaved.segment("", bench.count)
        time_bundle(resaved, DEFAULT_MODEL)
        label(resaved, suffixes=[".nrrd"])
        python(resaved)


def save_resized(side: int, original: Path, file: Path) -> None:
    image = Image.open(original)
    resized = image.resize((side, round(side * image.height / image.width)))
    if file.suffix == ".dcm":
        data = pydicom.Dataset()
        data.SOPClassUID, data.SOPInstanceUID = pydicom.uid.OphthalmicPhotography8BitImageStorage, "1.2.3"
        data.set_pixel_data(np.asarray(resized), "RGB", 8)
        data.save_as(file, enforce_file_format=True)
    else:
        resized.save(file, quality=92, compress_level=3)


def bundles(bench: Bench) -> None:
    for name in shipped_names():
        time_bundle(bench, name)


def time_bundle(bench: Bench, name: str) -> None:
    bundle = find_model(name)
    run = [sys.executable, "-m", "monai.bundle", "run", f"--config_file={bundle}/configs/inference.json"]
    run += [f"--bundle_root={bundle}", f"--output_dir={bench.output}"]
    one, many = (
        bench.command(f"monai.bundle run, {name}", count, [*run, f"--dataset_dir={bench.folder(count)}"])
        for count in (1, bench.count)
    )
    report("The same, after start-up", bench.count - 1, many - one)


def label(bench: Bench, suffixes: Sequence[str] = (".nrrd", ".nii.gz", ".png")) -> None:
    from monailabel.client.client import MONAILabelClient

    command = [*CUPDISC, "label", str(bench.folder(LABEL_COUNT)), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            url = next(word for word in server.stdout.readline().split() if word.startswith("http"))
            client = MONAILabelClient(url.rstrip("."), str(bench.scratch))
            for suffix in suffixes:
                infer = partial(client.infer, DEFAULT_MODEL, params={"result_extension": suffix})
                time_call(f"MONAI Label, warm, as {suffix}", infer, [str(n) for n in range(LABEL_COUNT)])
        finally:
            server.terminate()


def python(bench: Bench) -> None:
    time_call("cupdisc.segment(), warm, on one core", cupdisc.segment, bench.originals)


def _suggested(labelled: Path, scratch: Path) -> Path:
    """A labelled folder of the photos that `cupdisc suggest` names."""
    results, folder = scratch / "suggesting", scratch / "suggested"
    subprocess.run([*CUPDISC, "segment", labelled / "images", "-o", results], capture_output=True)
    names = subprocess.check_output([*CUPDISC, "suggest", results], text=True).splitlines()
    for case in (case for case in find_cases(labelled) if case.name in names):
        for subfolder, file in (("images", case.photo), ("masks", case.mask_files[0])):
            (folder / subfolder).mkdir(parents=True, exist_ok=True)
            shutil.copy(file, folder / subfolder)
    return folder


def adapt(bench: Bench) -> None:
    photos = bench.outlined("refuge-canon", ADAPT_COUNT)
    modes = {
        "photos alone": [],
        "--source": [f"--source={bench.outlined('refuge-zeiss', 289)}"],
        "10 suggested outlines": [f"--labelled={_suggested(photos, bench.scratch)}"],
        f"{ADAPT_COUNT} outlines": [f"--labelled={photos}"],
    }
    for title, options in modes.items():
        command = [*CUPDISC, "adapt", str(photos), f"--output={bench.output}", *options]
        bench.command(f"cupdisc adapt, {title}", ADAPT_COUNT, command)


def gpu(bench: Bench) -> None:
    for device, count in product(("cpu", "cuda"), (1, bench.count)):
        bench.segment(f" --device {device}", count, f"--device={device}")


PARTS = {part.__name__: part for part in (command_line, large, bundles, forms, label, python, adapt, gpu)}


@click.command(help=__doc__)
@data_option
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option(
    "--count", default=500, show_default=True, help="Photos in a folder; ten times as many in large."
)
def main(data: Path, parts: Sequence[str], count: int) -> None:
    data = data.resolve()
    originals = list(find_photos([data / f"drishti/{part}/images" for part in ("test", "train")]).values())
    with TemporaryDirectory() as scratch:
        for name in parts or list(PARTS)[:-1]:
            PARTS[name](Bench(data, Path(scratch), count, originals))


def time_call(title: str, call: Callable, photos: Sequence[object]) -> float:
    """Print the time of all calls, and return that of one."""
    call(photos[0])
    start = time.perf_counter()
    for photo in photos:
        call(photo)
    return report(title, len(photos), time.perf_counter() - start) / len(photos)


def report(title: str, count: int, seconds: float, note: str = "") -> float:
    click.echo(f"{title:38}{count:6} photos{seconds:8.2f} s{count / seconds:7.1f} photos/s{note}")
    return seconds


if __name__ == "__main__":
    main()
