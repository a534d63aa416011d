"""Clinics to learn: the research sets, with their own outlines or with made-up habits."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from cupdisc.analysis.measurements import Extent
from cupdisc.core.outlines import CUP, Outlines
from cupdisc.io.cases import Case
from cupdisc.io.labels import read_label
from cupdisc.io.labels.packed import PackedLabel
from scripts.research_data import cases_in

PAPILA_NAMES, PAPILA_FOLDS = "{patient}{eye}", 4
_USUAL_VCDR = 0.47  # REFUGE's mean

# From the true vCDR, and a draw from the standard normal distribution, to the one that is drawn.
HABITS: dict[str, Callable[[float, float], float]] = {
    "wider": lambda vcdr, noise: vcdr + 0.5 * (vcdr - _USUAL_VCDR),
    "narrower": lambda vcdr, noise: vcdr - 0.4 * (vcdr - _USUAL_VCDR),
    "noisy": lambda vcdr, noise: vcdr + 0.06 * noise,
}


@dataclass(frozen=True)
class Clinic:
    """`pool` may be outlined, and `scored` is of other patients."""

    name: str
    pool: Sequence[Case]
    scored: Sequence[Case]


def clinic_named(data: Path, name: str) -> Clinic:
    """`drishti`, `papila0` to `papila3`, or one of `HABITS`."""
    if name == "drishti":
        pool = [case for split in ("train", "val") for case in cases_in(data, "drishti/train", split)]
        test = cases_in(data, "drishti/test", "test")
        return Clinic(name, *([by_two_graders(case) for case in cases] for cases in (pool, test)))
    if name in HABITS:
        pool = [case for split in ("train", "val") for case in cases_in(data, "refuge-canon", split)]
        test = cases_in(data, "refuge-canon", "test")
        pool = [_with_habit(case, name, random.Random(case.name).gauss(0, 1)) for case in pool]
        return Clinic(name, pool, [_with_habit(case, name, 0) for case in test])
    cases = [replace(case, patient=case.photo.stem[:-2]) for case in cases_in(data, "papila", "val")]
    held_out = sorted({case.patient for case in cases})[int(name[-1]) :: PAPILA_FOLDS]
    return Clinic(name, *([case for case in cases if (case.patient in held_out) == flag] for flag in (0, 1)))


def by_two_graders(case: Case) -> Case:
    disc, cup = (np.asarray(Image.open(file).convert("L")) >= 127 for file in case.mask_files)
    return replace(case, labels=(PackedLabel.of(disc.astype(np.uint8) + (disc & cup)),))


def _with_habit(case: Case, habit: str, noise: float) -> Case:
    label = read_label(case.labels, None)
    disc, cup = Extent.both(Outlines.of_mask(label))
    vcdr = cup.height / disc.height
    factor = np.clip(HABITS[habit](vcdr, noise), 0.05, 0.97) / vcdr
    matrix = cv2.getRotationMatrix2D((cup.x - 0.5, cup.y - 0.5), 0, factor)
    redrawn = cv2.warpAffine((label == CUP).astype(np.float32), matrix, label.shape[::-1]) > 0.5
    return replace(case, labels=(PackedLabel.of((label > 0) * (1 + redrawn.astype(np.uint8))),))
