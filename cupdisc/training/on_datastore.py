"""Training a bundle on the saved labels, with the other studies as its unlabelled photos."""

import json
import logging
import shutil
from pathlib import Path

import numpy as np
from filelock import FileLock, Timeout

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.inference.batch import segment_all
from cupdisc.inference.bundle_configs import config_value
from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import SHIPPED, copy_bundle
from cupdisc.inference.segmentation import Segmentation
from cupdisc.inference.settings import Settings
from cupdisc.io.cases import check_cases, find_cases
from cupdisc.io.datastore import DatastoreFolder
from cupdisc.io.folders import MODELS
from cupdisc.training.adaptation.cross_validation import Candidate, dice_scores
from cupdisc.training.adaptation.request import subsample
from cupdisc.training.versions import ModelVersions
from cupdisc.training.workflows import quiet, train

logger = logging.getLogger(__name__)

_CONFIGS = ["train", "adapt"]
_MOST_STEPS_A_LABEL = 16
_PROGRESS = Path(MODELS, ".progress.json")

_CARD = """# A model trained with cupdisc and MONAI Label

It went on from `{name}` for {steps} steps, with {labelled} outlined photos and {unlabelled} without outlines.

The figures of the model that it started from do not hold for this one: measure it with `cupdisc evaluate`
on outlines that it has not learned from.

This is research software and not a medical device. See `data_license.txt` for the terms of the weights.
"""


def train_on_datastore(versions: ModelVersions, steps: int | None = None) -> Path:
    """Train a new version. It is served only once it is whole."""
    work = versions.studies / MODELS / ".training"
    work.parent.mkdir(exist_ok=True)
    try:
        with FileLock(work.with_suffix(".lock"), blocking=False):
            shutil.rmtree(work, ignore_errors=True)  # what a stopped run left
            try:
                return versions.add(_train(versions, steps, work))
            finally:
                shutil.rmtree(work, ignore_errors=True)
    except Timeout:
        raise CupdiscError("a model is already being trained on these studies") from None


def read_progress(studies: Path) -> dict[str, float]:
    """The latest run's progress, in the terms that 3D Slicer shows, with steps for epochs."""
    file = studies / _PROGRESS
    return json.loads(file.read_bytes()) if file.is_file() else {}


def _train(versions: ModelVersions, steps: int | None, work: Path) -> Path:
    bundle, cup_only = SHIPPED / versions.name, Settings.read(versions.start).disc_model is not None
    cases = subsample(find_cases(versions.studies), 0)
    check_cases(cases, cups=cup_only)
    steps = steps or min(config_value(bundle, _CONFIGS, "steps"), _MOST_STEPS_A_LABEL * len(cases))
    others = _unlabelled_with_discs(versions, steps)
    logger.info("Training %s on %d labels and %d other photos", versions.name, len(cases), len(others))

    def show(step: int, **more: float) -> None:
        progress = {"epoch": min(step, steps), "total_epochs": steps, **more}
        atomic_write(versions.studies / _PROGRESS, json.dumps(progress).encode())

    show(0)
    # The GVAE needs some photos, and may as well have the labelled ones.
    data = (
        {"unlabelled_dir": others or [case.photo for case in cases]} if cup_only else {"target_dir": others}
    )
    options = {"bundle_root": versions.start, "labelled": cases, "steps": steps, "progress": False, **data}
    with quiet(logging.INFO):
        train(bundle, _CONFIGS, work / "run", on_step=show, **options)

    card = _CARD.format(name=versions.name, steps=steps, labelled=len(cases), unlabelled=len(others))
    settings = Settings.read(work / "run")
    copy_bundle(work / "run", work / "bundle", configs=bundle / "configs", settings=settings, card=card)
    dice = float(np.nanmean(Candidate.of(work / "bundle").measure(cases, dice_scores)))
    show(steps, best_metric=dice)
    logger.info("Mean Dice on the labels that it has learned: %.3f", dice)
    return work / "bundle"


def _unlabelled_with_discs(versions: ModelVersions, steps: int) -> list[Path]:
    datastore = DatastoreFolder(versions.studies)
    labels = datastore.labels()
    unlabelled = [pair for pair in datastore.photos().items() if pair[0] not in labels]
    photos = dict(subsample(unlabelled, 0, most=4 * steps))  # a run draws no more
    has_disc = segment_all(
        Model(versions.start),
        photos,
        lambda _, result: isinstance(result, Segmentation) and not result.low_confidence,
        progress=False,
    )
    return [photo for photo, found in zip(photos.values(), has_disc, strict=True) if found]
