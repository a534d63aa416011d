"""Labelled folders: which mask belongs to which photo."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.core.geometry import crop, ellipse_window
from cupdisc.core.outlines import CUP
from cupdisc.core.paths import PathLike, as_paths, some_of
from cupdisc.core.threads import map_in_threads
from cupdisc.io.datastore import DatastoreFolder, Flags
from cupdisc.io.folders import MASKS, is_studies_folder
from cupdisc.io.formats.raster import turned
from cupdisc.io.labels import LabelSource, read_label
from cupdisc.io.labels.layouts import match_masks
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.io.photo import Photo

logger = logging.getLogger(__name__)

_CLEARLY = 1.25


@dataclass(frozen=True)
class Case:
    """A photo and its truth, as `read_label` takes it.

    Attributes:
        no_cup: a person has said that the disc has none. Otherwise a label without a cup says nothing of it.
        accepted: a model drew the label, and a person only agreed.
        patient: empty where that is not known.
    """

    name: str
    photo: Path
    labels: tuple[LabelSource, ...]
    no_cup: bool = False
    accepted: bool = False
    patient: str = ""

    @property
    def mask_files(self) -> list[Path]:
        return [each for each in self.labels if isinstance(each, Path)]


def find_cases(labelled: PathLike, *, masks_optional: bool = False) -> list[Case]:
    """The cases of a folder with `images/` and `masks/`, of MONAI Label studies, or of a public set.

    With `masks_optional`, a folder that has no masks at all gives cases without labels.
    """
    [folder] = as_paths(labelled)
    if not folder.is_dir():
        raise CupdiscError(f"{folder} does not exist or is not a folder")
    if is_studies_folder(folder):
        return _saved_cases(folder, masks_optional)
    matches = match_masks(folder)
    if matches.passed_over:
        folders = Counter(file.parent.relative_to(folder).as_posix() for file in matches.passed_over)
        places = (f"{count} in {name}" for name, count in folders.items())
        logger.warning("Passed over, as neither photos nor their masks by their names: %s", some_of(places))
    if masks_optional and matches.photos and not matches.has_masks:
        return [Case(name, photo, ()) for name, photo in matches.photos.items()]
    cases = [
        Case(name, matches.photos[name], masks, name in matches.no_cup)
        for name, masks in matches.masks.items()
    ]
    if not matches.photos or not matches.has_masks:
        raise CupdiscError(f"{folder} must hold images/ and masks/, or a public data set in its own layout")
    if matches.problems:
        check_cases(cases, known_problems=matches.problems)
    return cases


def _saved_cases(folder: Path, masks_optional: bool) -> list[Case]:
    """The photos of a studies folder that have a saved label."""
    datastore = DatastoreFolder(folder)
    labels = datastore.final_labels(photos := datastore.photos())
    if not labels and not masks_optional:
        raise CupdiscError(f"no label has been saved in {folder} yet")
    # Under the names that they had before the folder was served.
    names = {photo: name for name, photo in datastore.given.photos.items()} if datastore.given else {}
    cases = [
        Case(names.get(photo) or photo.relative_to(folder).as_posix(), photo, files, **asdict(flags))
        for photo_id, photo in photos.items()
        if photo_id in labels or not labels
        for files, flags in [labels.get(photo_id, ((), Flags()))]
    ]
    if orphans := [
        f"{files[0]} matches no photo, or several" for key, (files, _) in labels.items() if key not in photos
    ]:
        check_cases(cases, known_problems=orphans)
    return cases


def check_cases(
    cases: Sequence[Case], *, photos_too: bool = True, cups: bool = False, known_problems: Sequence[str] = ()
) -> dict[str, PackedLabel]:
    """Read every photo and mask, and report all that are wrong together. Returns the labels by name.

    Args:
        photos_too: whether a photo that cannot be read is wrong. Scoring counts it as failed instead.
        cups: whether a mask without a cup is wrong.
    """

    labels = {}

    def problem_of(case: Case) -> str:
        try:
            label = read_label(case.labels, (photo := Photo(case.photo)).shape)
        except PhotoError as error:
            return f"{case.photo}: {error}" if photos_too else ""
        except CupdiscError as error:
            return str(error)
        labels[case.name] = PackedLabel.of(label)
        mask, has_cup = [case.name, *case.mask_files][-1], label.max() == CUP
        if case.mask_files and _is_on_the_stored_grid(label, photo):
            return f"{mask} fits its photo only before the photo's EXIF orientation is applied; turn it alike"
        if has_cup and case.no_cup:
            return f"{mask} has a cup, though its name says that there is none"
        if cups and not has_cup and not case.no_cup:
            return f"{mask} has no cup, which this model must learn"
        return ""

    problems = [*known_problems, *filter(None, map_in_threads(problem_of, cases))]
    if problems:
        raise CupdiscError("these files cannot be used:\n" + "\n".join(problems))
    return labels


def refuse_to_replace_truth(output: Path, truth: Iterable[LabelSource]) -> None:
    masks = (output / MASKS).resolve()
    if any(isinstance(file, Path) and file.resolve().is_relative_to(masks) for file in truth):
        raise CupdiscError(
            f"{output / MASKS} holds the truth, which would be replaced; choose another output folder"
        )


def _is_on_the_stored_grid(label: np.ndarray, photo: Photo) -> bool:
    """As a program draws it that ignores EXIF. Then the disc's brightness lies under the turned label."""
    if photo.header.exif_orientation == 1:
        return False
    other = turned(label, photo.header.exif_orientation)

    def contrast(mask: np.ndarray) -> float:
        window = ellipse_window(mask > 0).widened(1.5)
        levels, inside = photo.crop(window, 64).sum(axis=2), crop(mask, window, 64) > 0
        around = levels[~inside & (levels > 0.1 * np.median(levels[inside]))]
        return float(levels[inside].mean() - around.mean()) if len(around) else 0

    return other.shape == label.shape and contrast(other) > max(_CLEARLY * contrast(label), 0)
