"""Time `cupdisc review` and `report.html` in headless Chromium, on a large study.

Its first rows are Drishti-GS's photos. The others repeat those rows' records, each with a mask and a preview.
"""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

import click
from msgspec.structs import replace
from selenium.webdriver import Chrome

from cupdisc.core.fingerprint import version_of
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.io.discovery import find_photos
from cupdisc.io.folders import MASKS, PREVIEWS, REPORT
from cupdisc.study.opening import open_results
from cupdisc.study.row import PNG, PREVIEW_SUFFIX
from cupdisc.study.segmenting import segment_to_folder
from cupdisc.study.views import Views
from scripts.browser import chromium, reviewing
from scripts.research_data import data_option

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


def large_study(data: Path, folder: Path, count: int) -> None:
    segment_to_folder(load_model(DEFAULT_MODEL), find_photos(data / "drishti/test/images"), folder)
    results = open_results(folder)
    with results.locked():
        originals = list(results.ordered())
        copies = {
            f"more/{n // 1000}/{n}": row for n, row in zip(range(len(originals), count), cycle(originals))
        }
        for name, row in copies.items():
            for subfolder, suffix in ((MASKS, PNG), (PREVIEWS, PREVIEW_SUFFIX)):
                (file := results.file_for(name, subfolder, suffix)).parent.mkdir(parents=True, exist_ok=True)
                file.hardlink_to(results.file_for(row.id, subfolder, suffix))
        for name, row in copies.items():
            stamp = replace(row.files.masks[PNG], version=version_of(results.file_for(name, MASKS, PNG)))
            source = replace(row.source, id=name, file=f"{name}.jpg", place=f"/photos/{name}.jpg")
            results.add(
                source, replace(row.whole_result(), id=name), replace(row.files, id=name, masks={PNG: stamp})
            )
    Views(results).write()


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
@click.option("--count", default=100_000, show_default=True, help="Rows in the study.")
def main(data: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        large_study(data, folder := Path(scratch), count)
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
            megabytes = os.wait4(server.pid, 0)[2].ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
            click.echo(f"The server's peak memory: {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
