"""What to adapt to, checked before anything slow starts."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.inference.settings import SETTINGS_FILE, Settings
from cupdisc.io.cases import Case, check_cases, find_cases
from cupdisc.io.labels.layouts import camera_photos
from cupdisc.training.adaptation.patients import PATIENTS_FILE, group_by_patient

LEAST_OUTLINED = 5
MOST_PHOTOS = 500  # a run draws too few batches to gain from more, and holds them all in memory

Item = TypeVar("Item")


@dataclass(frozen=True)
class Request:
    """
    Attributes:
        start: the model folder to start from.
        photos: the new camera's, by name.
        source: another camera's labelled photos, for BEAL.
        patients: the clinic's own outlined photos, in a list for each patient.
        steps: training steps on `photos`; None for the default.
    """

    start: Path
    photos: dict[str, Path]
    source: Sequence[Case] = ()
    patients: Sequence[Sequence[Case]] = ()
    steps: int | None = None
    seed: int = 0

    @property
    def outlined(self) -> list[Case]:
        return [case for patient in self.patients for case in patient]

    def files(self) -> list[Path]:
        """Every file that decides the result."""
        model = [self.start / SETTINGS_FILE, *sorted(self.start.glob("models/*"))]
        cases = [file for case in (*self.source, *self.outlined) for file in (case.photo, *case.labels)]
        return [*model, *self.photos.values(), *cases]

    def fingerprint(self) -> str:
        """Changes with any option or file."""
        versions = [(file.stat().st_size, file.stat().st_mtime_ns) for file in self.files()]
        return hashlib.sha256(repr((self, versions)).encode()).hexdigest()


def read_request(
    photos: Path,
    *,
    model: PathLike = DEFAULT_MODEL,
    source: Path | None = None,
    labelled: Path | None = None,
    patients: Path | None = None,
    steps: int | None = None,
    seed: int = 0,
) -> Request:
    start = find_model(model)
    if Settings.read(start).disc_model is not None:
        raise CupdiscError(
            f"{model} outlines only the cup, and cannot be adapted. Start from {DEFAULT_MODEL}, "
            "or train it on your outlines with its own configs/train.json"
        )
    if not (start / "models/model.pt").is_file():
        raise CupdiscError(f"{start} has no models/model.pt, the weights that training starts from")
    chosen = dict(subsample(list(camera_photos(photos).items()), seed))
    source_cases = find_cases(source) if source else []
    outlined = find_cases(labelled) if labelled else []
    if labelled and len(outlined) < LEAST_OUTLINED:
        raise CupdiscError(
            f"--labelled needs at least {LEAST_OUTLINED} outlined photos, and {labelled} has {len(outlined)}"
        )
    if {case.photo.resolve() for case in source_cases} & {case.photo.resolve() for case in outlined}:
        raise CupdiscError("--source and --labelled share photos, which cross-validation could not hold out")
    if labelled and not patients and (labelled / PATIENTS_FILE).is_file():
        patients = labelled / PATIENTS_FILE
    groups = group_by_patient(outlined, patients)
    source_cases = subsample(source_cases, seed)
    check_cases([*source_cases, *outlined])
    return Request(start, chosen, source_cases, groups, steps, seed)


def subsample(items: list[Item], seed: int, most: int = MOST_PHOTOS) -> list[Item]:
    """A random `most` of the items, in their order."""
    kept = random.Random(seed).sample(range(len(items)), min(len(items), most, MOST_PHOTOS))
    return [items[index] for index in sorted(kept)]
