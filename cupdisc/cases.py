"""Labelled folders: which mask belongs to which photo, and which split a photo is in."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from cupdisc.errors import CupdiscError, PhotoError
from cupdisc.files import PathLike, as_paths, find_photos, images_in
from cupdisc.labels import read_label
from cupdisc.photo import Photo
from cupdisc.tables import read_column

SPLITS = ("train", "val", "test")

Item = TypeVar("Item")


@dataclass(frozen=True)
class Case:
    """A photo and the files that hold its truth, as `read_label` takes them."""

    name: str
    photo: Path
    labels: tuple[Path, ...]


class Splits:
    """A CSV file with the columns `file`, relative to the CSV's own folder, and `split`."""

    def __init__(self, file: PathLike) -> None:
        self.file = Path(file)
        splits = read_column(self.file, "split")
        self._splits = {(self.file.parent / name).resolve(): split for name, split in splits.items()}

    def choose(self, items: Sequence[Item], split: str, *, photo_of: Callable[[Item], Path]) -> list[Item]:
        """The items whose photo is in a split. There must be some."""
        chosen = [item for item in items if self._split_of(photo_of(item)) == split]
        if not chosen:
            raise CupdiscError(f"{self.file} puts none of the photos in {split}")
        return chosen

    def _split_of(self, photo: Path) -> str:
        split = self._splits.get(photo.resolve(), "").lower()
        if split not in SPLITS:
            raise CupdiscError(f"{self.file} does not put {photo} in train, val or test")
        return split


def find_cases(labelled: PathLike) -> list[Case]:
    """The cases of a folder with `images/` and either `masks/` or Drishti-GS's `GT/`."""
    [folder] = as_paths(labelled)
    if not folder.is_dir():
        raise CupdiscError(f"{folder} does not exist or is not a folder")
    if not (folder / "images").is_dir() or not any((folder / name).is_dir() for name in ("masks", "GT")):
        raise CupdiscError(f"{folder} must hold images/ and masks/, or Drishti-GS's images/ and GT/")
    photos = find_photos(folder / "images")
    if (folder / "masks").is_dir():
        cases = _match_masks(photos, folder / "masks")
    else:
        cases = [Case(name, photo, _soft_maps(folder / "GT", photo.stem)) for name, photo in photos.items()]
    unmatched = [case.name for case in cases if not case.labels]
    if unmatched:
        raise CupdiscError(f"in {folder}, these photos do not have exactly one mask: {', '.join(unmatched)}")
    return cases


def check_cases(cases: Sequence[Case]) -> None:
    """Read every photo and mask, and report all that are wrong together."""
    problems = []
    for case in cases:
        try:
            read_label(case.labels, Photo(case.photo).shape)
        except CupdiscError as error:
            problems.append(f"{case.photo}: {error}" if isinstance(error, PhotoError) else str(error))
    if problems:
        raise CupdiscError("these files cannot be trained on:\n" + "\n".join(problems))


def _match_masks(photos: dict[str, Path], folder: Path) -> list[Case]:
    masks = defaultdict(list)
    for mask in images_in(folder):
        masks[mask.relative_to(folder).with_suffix("")].append(mask)
    matches = {name: masks[Path(name)] or masks[Path(name).with_suffix("")] for name in photos}
    return [
        Case(name, photos[name], tuple(found) if len(found) == 1 else ()) for name, found in matches.items()
    ]


def _soft_maps(folder: Path, stem: str) -> tuple[Path, ...]:
    maps = tuple(folder / stem / "SoftMap" / f"{stem}_{part}segSoftmap.png" for part in ("OD", "cup"))
    return maps if all(soft_map.is_file() for soft_map in maps) else ()
