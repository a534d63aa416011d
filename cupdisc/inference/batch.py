"""Running a model over many photos, on all cores."""

import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import TypeVar

from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.core.errors import NO_MEMORY, PhotoError, is_out_of_memory
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Failure, Outcome

Finished = TypeVar("Finished")


def segment_all(
    model: Model,
    photos: Mapping[str, Path],
    finish: Callable[[str, Outcome], Finished],
    *,
    acquisition: Acquisition = UNSTATED,
    progress: bool = True,
) -> Iterator[Finished]:
    """Yield `finish(name, outcome)` for each photo, in order, with a progress bar on a terminal.

    `finish` runs in the worker threads. Only a few photos are in hand at any time.
    """

    def work(name: str) -> Finished:
        try:
            outcome: Outcome = model.segment(photos[name], acquisition)
        except PhotoError as error:
            outcome = Failure.of(error)
        except Exception as error:
            if not is_out_of_memory(error):
                raise
            outcome = Failure(NO_MEMORY)
        return finish(name, outcome)

    finished = map_in_threads(work, photos)
    if progress and len(photos) > 1 and sys.stderr.isatty():
        from tqdm import tqdm  # slow to import

        finished = iter(tqdm(finished, total=len(photos), unit="photo"))
    yield from finished
