"""The long jobs of the page, in a process of their own. It reports in lines of JSON."""

import json
import os
import sys
from pathlib import Path
from threading import Thread

import cv2
from filelock import FileLock, Timeout

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import printable
from cupdisc.inference.model import Model
from cupdisc.io.folders import RECORDS
from cupdisc.study.labels import audited_contents
from cupdisc.study.models import next_learned
from cupdisc.study.opening import open_results
from cupdisc.study.places import photos_of
from cupdisc.study.results import ResultFolder
from cupdisc.study.segmenting import segment_again
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.request import check_enough, make_request, read_outlined


def learn(results: ResultFolder, start: Path) -> None:
    from cupdisc.training.adaptation.job import adapt  # slow to import

    check_enough(outlined := read_outlined(results.folder))
    request = make_request(
        photos_of(results)[0], model=start, outlined=outlined, audited=audited_contents(results.folder)
    )
    # Without the page of photos, from which `cupdisc remove` could take none out.
    destination = Destination(next_learned(results), request, page=False)
    adapt(request, destination, say=lambda text: _report(note=text), show=_show)


def apply(results: ResultFolder, model: Path) -> None:
    if missing := segment_again(Model(model), results, _show):
        _report(note=f"Photos that are not where they were, and keep their outlines: {missing}.")


def main(job: str, folder: str, model: str) -> None:
    Thread(target=_end_with_the_server, daemon=True).start()
    cv2.setNumThreads(1)
    try:
        results = open_results(folder)
        with FileLock(results.folder / RECORDS / "learning.lock", blocking=False):
            {"learn": learn, "apply": apply}[job](results, Path(model))
    except Timeout:
        _report(error="another review of this folder is learning, or applying a model")
    except (CupdiscError, OSError) as error:
        _report(error=printable(str(error)))


def _end_with_the_server() -> None:
    """A kill loses nothing that is stored."""
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


def _show(share: float) -> None:
    _report(share=share)


def _report(**news: object) -> None:
    os.write(sys.stdout.fileno(), json.dumps(news).encode() + b"\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
