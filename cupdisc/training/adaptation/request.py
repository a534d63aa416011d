"""What to adapt to, checked before anything slow starts."""

import hashlib
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from cupdisc.analysis.measurements import Extent
from cupdisc.analysis.spread import Cup, spread_over
from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of
from cupdisc.core.outlines import Outlines
from cupdisc.core.paths import PathLike
from cupdisc.inference.model_folder import CUP_MODEL, DEFAULT_MODEL, find_model, shipped_kind
from cupdisc.inference.settings import SETTINGS_FILE
from cupdisc.io.cases import Case, check_cases
from cupdisc.io.labels import read_label
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.patients import patients_table
from cupdisc.io.photo_table import Titles
from cupdisc.study.labels import find_to_train
from cupdisc.training.adaptation.lineage import untaught
from cupdisc.training.adaptation.patients import with_patients

LEAST_OUTLINED = 5
MOST_PHOTOS = 500  # a run draws too few batches to gain from more, and holds them all in memory
_MOST_ACCEPTED = 30

Item = TypeVar("Item")


@dataclass(frozen=True)
class Request:
    """
    Attributes:
        model: the model folder that was named.
        start: that one, or the one before it that has seen none of `outlined`.
        photos: the camera's, by name. They are a sample of `photo_count`.
        source: another camera's labelled photos, for BEAL.
        outlined: the clinic's own, each with its patient and its label as that was at the start.
        steps: training steps on `photos`; None for the default.
        tuning_steps: the same on `outlined`. With these, too few outlines for a check are learned unchecked.
    """

    model: Path
    start: Path
    photos: dict[str, Path]
    photo_count: int
    source: Sequence[Case] = ()
    outlined: Sequence[Case] = ()
    steps: int | None = None
    tuning_steps: int | None = None
    seed: int = 0

    def files(self) -> list[Path]:
        """Every file that decides the result."""
        model = [self.start / SETTINGS_FILE, *sorted(self.start.glob("models/*"))]
        cases = [file for case in (*self.source, *self.outlined) for file in (case.photo, *case.mask_files)]
        return [*model, *self.photos.values(), *cases]

    def fingerprint(self) -> str:
        """Changes with any option, outline or file."""
        versions = [(file.stat().st_size, file.stat().st_mtime_ns) for file in self.files()]
        return hashlib.sha256(ascii((self, versions)).encode()).hexdigest()


def read_outlined(
    labelled: Path,
    *,
    patients: Path | None = None,
    names: NamePattern | None = None,
    titles: Titles | None = None,
    seed: int = 0,
) -> list[Case]:
    """The cases of a labelled folder that are worth reading, with their patients."""
    cases = with_patients(find_to_train(labelled), patients or patients_table(labelled), names, titles)
    drawn, accepted = (subsample([case for case in cases if case.accepted == flag], seed) for flag in (0, 1))
    cups = [Cup(_vcdr_of(case), case.name) for case in accepted]
    accepted = [accepted[index] for index in spread_over(cups, _MOST_ACCEPTED)]
    return [*drawn, *accepted]


def check_enough(outlined: Sequence[Case]) -> None:
    """Refuse outlines on which no way of learning could be checked."""
    drawn = [case for case in outlined if not case.accepted]
    if len(outlined) < LEAST_OUTLINED:
        raise CupdiscError(f"learning needs at least {LEAST_OUTLINED} outlined photos, not {len(outlined)}")
    if not drawn:
        raise CupdiscError(
            "all outlines were accepted as a model drew them, so they have nothing to teach it; "
            "correct those that `cupdisc suggest` names"
        )
    if len({case.patient for case in drawn}) < 2:
        raise CupdiscError("cross-validation needs corrected outlines of at least two patients, not of one")


def make_request(
    photos: Mapping[str, Path],
    *,
    model: PathLike = DEFAULT_MODEL,
    source: Sequence[Case] = (),
    outlined: Sequence[Case] = (),
    audited: Collection[str] = (),
    steps: int | None = None,
    tuning_steps: int | None = None,
    seed: int = 0,
) -> Request:
    """`audited` has the contents of the photos to leave out."""
    named = find_model(model)
    start = untaught(named, (case.photo for case in outlined))
    cup_only = shipped_kind(start) == CUP_MODEL
    if cup_only and (source or steps or not outlined):
        raise CupdiscError(
            f"{model} outlines only the cup, and learns only from --labelled. To adapt to photos or "
            f"a source, start from {DEFAULT_MODEL}"
        )
    if not (start / "models/model.pt").is_file():
        raise CupdiscError(f"{start} has no models/model.pt, the weights that training starts from")
    if {case.photo.resolve() for case in source} & {case.photo.resolve() for case in outlined}:
        raise CupdiscError("--source and --labelled share photos, which cross-validation could not hold out")
    check_cases(source := subsample(list(source), seed))
    labels = check_cases(outlined, cups=cup_only)
    outlined = [replace(case, labels=(labels[case.name],)) for case in outlined]
    if steps is None and outlined and not source:
        steps = 0  # beside outlines, self-training does not earn its time
    chosen = dict(subsample(list(photos.items()), seed))
    chosen = {
        name: photo for name, photo in chosen.items() if not audited or content_of(photo) not in audited
    }
    return Request(named, start, chosen, len(photos), source, outlined, steps, tuning_steps, seed)


def subsample(items: list[Item], seed: int) -> list[Item]:
    """A random `MOST_PHOTOS` of the items, in their order."""
    kept = random.Random(seed).sample(range(len(items)), min(len(items), MOST_PHOTOS))
    return [items[index] for index in sorted(kept)]


def _vcdr_of(case: Case) -> float:
    disc, cup = Extent.both(Outlines.of_mask(read_label(case.labels, None)))
    return cup.height / disc.height
