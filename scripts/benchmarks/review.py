"""Time a rerun, `cupdisc review` and `report.html` on a large study, in headless Chromium.

Its first rows are Drishti-GS's photos. The others repeat those rows' records, each with a mask and a preview.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle
from pathlib import Path

import click
from msgspec.structs import replace
from selenium.webdriver import Chrome

from cupdisc.core.atomic import atomic_write
from cupdisc.core.fingerprint import content_of, version_of
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.io.discovery import find_photos
from cupdisc.io.folders import MASKS, PREVIEWS, REPORT
from cupdisc.io.name_pattern import NamePattern
from cupdisc.study.opening import open_results
from cupdisc.study.places import placed
from cupdisc.study.records import Source
from cupdisc.study.row import PNG, PREVIEW_SUFFIX
from cupdisc.study.segmenting import segment_to_folder
from cupdisc.study.views import Views
from scripts.browser import chromium, reviewing
from scripts.research_data import data_option

_NAMES = NamePattern("{patient}_{eye}_{date}")

# Each resolves to milliseconds, counted to the frame after the one in which the page is as wanted.
_UNTIL = """
const until = async (holds) => {
  do await new Promise(requestAnimationFrame); while (!holds());
  await new Promise((resolve) => setTimeout(resolve));
  return performance.now();
};
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const start = performance.now(), text = (id) => document.getElementById(id).textContent;
"""
_OPEN = "return until(() => document.querySelector('main img')?.naturalWidth)"
_NEXT = """
const [before, canvas] = [text("position"), document.querySelector("canvas")];
press("ArrowRight");
// A preview does not reach the canvas's corner.
const isWhole = () => canvas.getContext("2d").getImageData(0, 0, 1, 1).data[3];
const isThere = () => text("position") !== before && document.querySelector("#stage polygon") && isWhole();
return until(isThere).then((end) => end - start)
"""
_SAVE = """
const handle = document.querySelector('[aria-label="cup: top"]');
const key = { key: "ArrowUp", bubbles: true, cancelable: true };
for (const type of ["keydown", "keyup"]) handle.dispatchEvent(new KeyboardEvent(type, key));
return until(() => text("saving").includes("All saved")).then((end) => end - start)
"""


def large_study(data: Path, folder: Path, photos: Path, count: int) -> None:
    """Each patient has two eyes on two dates. The further photos are stubs, which a rerun need not open."""
    shutil.copytree(data / "drishti/test/images", photos)
    segment_to_folder(load_model(DEFAULT_MODEL), find_photos(photos), folder)
    results = open_results(folder)
    with results.locked():
        originals, copies = list(results.ordered()), {}
        for n, row in zip(range(len(originals), count), cycle(originals)):
            copies[name := f"more/{n // 1000}/{n // 4}_{'RL'[n % 2]}_202{n // 2 % 2}-01-01"] = row
            atomic_write(photos / f"{name}.jpg", name.encode())
            for subfolder, suffix in ((MASKS, PNG), (PREVIEWS, PREVIEW_SUFFIX)):
                (file := results.file_for(name, subfolder, suffix)).parent.mkdir(parents=True, exist_ok=True)
                file.hardlink_to(results.file_for(row.id, subfolder, suffix))
        for name, row in copies.items():
            stamp = replace(row.files.masks[PNG], version=version_of(results.file_for(name, MASKS, PNG)))
            photo, subject = photos / f"{name}.jpg", _NAMES.read(Path(name))
            source = Source(name, f"{name}.jpg", f"{name}.jpg", named=subject)
            source = placed(source, photo, folder, version=version_of(photo), content=content_of(photo))
            result, eye = row.whole_result(), subject and subject.eye
            drawing = result.drawing and replace(result.drawing, eye=eye)
            result = replace(result, id=name, seen_eye=eye, drawing=drawing)
            results.add(source, result, replace(row.files, id=name, masks={PNG: stamp}))
        results.remember(pattern=_NAMES.text, fields=("patient", "date"))
    (views := Views(results)).take_in()  # linking has touched the first masks
    views.write()


def peak_megabytes(process: subprocess.Popen) -> float:
    return os.wait4(process.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def show(title: str, milliseconds: Sequence[float]) -> None:
    slowest = f", slowest of {len(milliseconds)}: {max(milliseconds):.0f} ms" if len(milliseconds) > 1 else ""
    click.echo(f"{title}: {statistics.median(milliseconds):.0f} ms{slowest}")


def repeat(browser: Chrome, script: str, count: int = 1) -> list[float]:
    """With a pause after each, as short as a quick reviewer's."""
    times = []
    for _ in range(count):
        times.append(browser.execute_script(_UNTIL + script))
        time.sleep(0.4)
    return times


@click.command(help=__doc__)
@data_option
@click.option("--count", default=200_000, show_default=True, help="Rows in the study.")
def main(data: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder, photos = Path(scratch, "out"), Path(scratch, "photos")
        with ProcessPoolExecutor(1) as pool:  # or its memory would count toward the commands' below
            pool.submit(large_study, data, folder, photos, count).result()
        start = time.perf_counter()
        rerun = subprocess.Popen(
            [sys.executable, "-m", "cupdisc", "segment", photos, "-o", folder], stdout=subprocess.DEVNULL
        )
        megabytes = peak_megabytes(rerun)
        show(f"A rerun with nothing new, in {megabytes:.0f} MB", [1000 * (time.perf_counter() - start)])
        browser.get((folder / REPORT).as_uri())
        show("report.html opens", repeat(browser, _OPEN))
        browser.get("about:blank")
        start = time.perf_counter()
        with reviewing(folder) as (address, server):
            show("cupdisc review prints its address", [1000 * (time.perf_counter() - start)])
            browser.get(address)
            show("The page opens, right after that", repeat(browser, _OPEN))
            browser.execute_script(
                "location.hash = '#sort=file&photo=' + arguments[0]",
                min(file.stem for file in (folder / MASKS).glob("*.png")),
            )
            repeat(browser, "return until(() => document.querySelector('#stage polygon'))")
            show("A correction is saved", repeat(browser, _SAVE, 20))
            show("The next photo appears", repeat(browser, _NEXT, 30))
            browser.get("about:blank")
            browser.get(address)
            show("The page opens again", repeat(browser, _OPEN))
            server.terminate()
            click.echo(f"The server's peak memory: {peak_megabytes(server):.0f} MB")


if __name__ == "__main__":
    main()
