"""Running a model over many photos, on all cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from cupdisc.errors import PhotoError
from cupdisc.model import Model
from cupdisc.segmentation import Failure, Outcome

Finished = TypeVar("Finished")

_MOST_THREADS = 8  # more would only wait for the interpreter's lock, each with a photo in memory


def segment_all(
    model: Model,
    photos: Mapping[str, Path],
    finish: Callable[[str, Outcome], Finished],
    *,
    progress: bool = True,
) -> Iterator[Finished]:
    """Yield `finish(name, outcome)` for each photo, in order, with a progress bar on a terminal.

    `finish` runs in the worker threads. Only a few photos are in hand at any time.
    """

    def work(name: str) -> Finished:
        try:
            outcome: Outcome = model.segment(photos[name])
        except PhotoError as error:
            outcome = Failure(str(error))
        return finish(name, outcome)

    finished = _map_in_threads(work, list(photos))
    yield from tqdm(finished, total=len(photos), unit="photo", disable=None) if progress else finished


def _map_in_threads(work: Callable[[str], Finished], names: list[str]) -> Iterator[Finished]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = min(cores or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Finished]] = deque()
        for name in names:
            pending.append(pool.submit(work, name))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
