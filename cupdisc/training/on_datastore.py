"""MONAI Label's Train: learning from the labels that are saved in a studies folder."""

import json
import logging
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.io.folders import MODELS
from cupdisc.io.labels.layouts import camera_photos
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.job import adapt
from cupdisc.training.adaptation.request import make_request, read_outlined
from cupdisc.training.versions import ModelVersions

logger = logging.getLogger(__name__)

_PROGRESS = Path(MODELS, ".progress.json")


def train_on_datastore(versions: ModelVersions, steps: int | None = None) -> Path:
    """Learn a new version. It is served only once it is whole."""
    (versions.studies / MODELS).mkdir(exist_ok=True)
    try:
        with FileLock(versions.studies / MODELS / ".training.lock", blocking=False):
            return _train(versions, steps)
    except Timeout:
        raise CupdiscError("a model is already being trained on these studies") from None


def read_progress(studies: Path) -> dict[str, float]:
    """The latest run's progress, in the terms that 3D Slicer shows, with per cent for epochs."""
    file = studies / _PROGRESS
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _train(versions: ModelVersions, steps: int | None) -> Path:
    def show(share: float, **more: float) -> None:
        progress = {"epoch": int(100 * share), "total_epochs": 100, **more}
        atomic_write(studies / _PROGRESS, json.dumps(progress).encode())

    studies = versions.studies
    outlined = read_outlined(studies)
    request = make_request(
        camera_photos(studies), model=versions.start, outlined=outlined, tuning_steps=steps
    )
    destination = Destination(versions.next(), request, page=False)
    learned = adapt(request, destination, say=logger.info, show=show)
    logger.info("%s", learned)
    if validation := learned.validation:
        held_out = validation.ways[validation.best]
        show(1, best_metric=float(np.nanmean([held_out.mean("disc_dice"), held_out.mean("cup_dice")])))
    return destination.folder
