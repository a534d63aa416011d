"""Which photos and masks of a labelled folder belong together. The time is linear in their number."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, combinations
from pathlib import Path

from cupdisc.io.discovery import find_photos
from cupdisc.io.folders import is_studies_folder
from cupdisc.io.labels.naming import CUP_WORDS, DISC_WORDS, Named, plain, words
from cupdisc.io.labels.roles import find_roles, subfolder

_MOST_FOLDERS = 5  # of a place that are compared in every combination
_DIAGNOSES = {"g", "n"}  # folders of REFUGE's test masks, which its photos lack


@dataclass(frozen=True)
class Matches:
    """
    Attributes:
        photos: by name, which is the path from `images/` or, without one, from the folder.
        masks: by a photo's name: one file, or the disc's and the cup's.
        no_cup: the photos whose mask's name says that they have none.
        problems: a line for each photo and mask that is left over.
        passed_over: pictures that their names mark as neither.
    """

    photos: dict[str, Path]
    masks: dict[str, tuple[Path, ...]]
    no_cup: set[str]
    problems: list[str]
    passed_over: list[Path]
    mask_files: list[Path]

    @property
    def has_masks(self) -> bool:
        return bool(self.mask_files)


def camera_photos(path: Path) -> dict[str, Path]:
    """As `find_photos`, but that no mask of a labelled folder is taken for a photo."""
    if is_studies_folder(path) and not subfolder(path, "images"):
        return find_photos(path)
    if path.is_dir() and not subfolder(path, "images") and (matches := match_masks(path)).masks:
        return matches.photos
    return find_photos(subfolder(path, "images") or path)


def match_masks(folder: Path) -> Matches:
    roles = find_roles(folder)
    index, problems, no_cup = _PhotoIndex(roles.photos), [], set[str]()
    found: dict[str, list[tuple[str, Path]]] = defaultdict(list)
    for mask in roles.masks:
        key, part, flag = next((each for each in mask.readings if each[0] in index.keys), mask.readings[0])
        owners = index.owners(key, mask.place(key))
        for name in owners:
            found[name].append((part or _part_by_folder(mask, roles.photos[name]), mask.path))
        no_cup.update(owners if flag else ())
        if not owners:
            problems.append(f"{mask.path} matches no photo")

    masks, photos = {}, {name: photo.path for name, photo in roles.photos.items()}
    for name, photo in photos.items():
        files = tuple(mask for _, mask in sorted(found[name], reverse=True))
        parts = Counter(part for part, _ in found[name])
        if parts in (Counter([""]), Counter(["disc"]), Counter(["disc", "cup"])):
            masks[name] = files
        elif not files:
            problems.append(f"{photo} has no mask")
        elif parts == Counter(["cup"]):
            problems.append(f"{photo} has a mask of its cup, {files[0]}, but none of its disc")
        else:
            problems.append(f"{photo} has more than one mask: {', '.join(map(str, files))}")
    return Matches(photos, masks, no_cup, problems, roles.passed_over, [mask.path for mask in roles.masks])


class _PhotoIndex:
    def __init__(self, photos: Mapping[str, Named]) -> None:
        self.keys: set[str] = set()
        self._at: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        self._within: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        self._around: dict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
        for name, photo in photos.items():
            place = photo.place(photo.stem)
            for key in {plain(photo.path.name), photo.stem}:
                self.keys.add(key)
                self._at[key, place].append(name)
                self._around[key, frozenset(place)].append(name)
                for part in _subsets(place):
                    self._within[key, part].append(name)

    def owners(self, key: str, place: tuple[str, ...]) -> list[str]:
        """The photos in a mask's place or, failing that, its only namesake unless their places clash."""
        if same := self._at.get((key, place)):
            return same
        lists = [
            self._within.get((key, frozenset(place))),
            *(self._around.get((key, each)) for each in _subsets(place)),
        ]
        near = {name for names in lists if names for name in names[:2]}
        if not near and place and place[-1] in _DIAGNOSES:
            return self.owners(key, place[:-1])
        return list(near) if len(near) == 1 else []


def _subsets(place: tuple[str, ...]) -> Iterator[frozenset[str]]:
    last = place[-_MOST_FOLDERS:]
    return map(frozenset, chain(*(combinations(last, size) for size in range(len(last) + 1))))


def _part_by_folder(mask: Named, photo: Named) -> str:
    for name in reversed(mask.folders):
        disc, cup = (bool(words(name) & each) for each in (DISC_WORDS, CUP_WORDS))
        if (disc or cup) and name not in photo.folders:
            return "" if disc and cup else "disc" if disc else "cup"
    return ""
