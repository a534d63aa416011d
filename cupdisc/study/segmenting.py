"""Running a model over photos, into a results folder."""

import time
from collections.abc import Callable, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.core.fingerprint import fingerprint
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome
from cupdisc.study.batch import Batch, Prepared
from cupdisc.study.places import photos_of
from cupdisc.study.results import ResultFolder
from cupdisc.study.subjects import NOT_GIVEN, SubjectOptions

_SECONDS_BETWEEN_STORES = 0.2  # taking the folder's locks for each photo would slow a batch

# Sees a photo's outcome, in a worker thread, and returns more for its card in the report.
Observer = Callable[[str, Outcome], dict[str, Any] | None]


def segment_to_folder(
    model: Model,
    photos: Mapping[str, Path],
    output: Path,
    acquisition: Acquisition = UNSTATED,
    subjects: SubjectOptions = NOT_GIVEN,
    shard: tuple[int, int] | None = None,
) -> Batch:
    """Add the photos to a results folder, doing only those whose results it lacks."""
    batch = _batch_for(model, photos, output, acquisition, subjects=subjects, shard=shard)
    with batch.finishing():
        fill_batch(batch, model, lambda name, outcome: None)
    return batch


def segment_again(model: Model, results: ResultFolder, show: Callable[[float], None]) -> int:
    """Replace the model's work in every row, telling `show` the share that is done.

    Returns how many rows' photos are not where they were.
    """
    photos, missing = photos_of(results)
    batch, done = _batch_for(model, photos, results.folder, UNSTATED, keep_stated=True), count(1)
    with batch.finishing():
        fill_batch(batch, model, lambda name, outcome: show(next(done) / len(batch.pending)))
    return missing


def _batch_for(
    model: Model, photos: Mapping[str, Path], output: Path, acquisition: Acquisition, **options: Any
) -> Batch:
    run = fingerprint([], model.name.rpartition(" ")[2], acquisition)
    return Batch(
        output,
        photos,
        model=model.name,
        model_folder=model.folder,
        run=run,
        acquisition=acquisition,
        **options,
    )


def fill_batch(batch: Batch, model: Model, observe: Observer) -> None:
    def prepare(name: str, outcome: Outcome) -> Prepared:
        return batch.prepare(name, outcome, observe(name, outcome))

    finished: list[Prepared] = []
    due = 0.0
    try:
        for prepared in segment_all(model, batch.pending, prepare, acquisition=batch.acquisition):
            finished.append(prepared)
            if time.monotonic() >= due:
                group, finished, due = finished, [], time.monotonic() + _SECONDS_BETWEEN_STORES
                batch.add(*group)
    finally:
        batch.add(*finished)
