"""Which files of a labelled folder are photos, which are masks, and which belong together.

Names of folders and files decide, by rules that cover `images/` with `masks/` and the public sets' layouts.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from cupdisc.core.paths import stem_of
from cupdisc.io.discovery import find_photos, images_in
from cupdisc.io.folders import is_studies_folder
from cupdisc.io.labels.mask_files import is_mask_file

_DISC_WORDS, _CUP_WORDS = {"disc", "discs", "disk", "od"}, {"cup", "cups", "oc"}
_PHOTO_WORDS = {"image", "images", "photo", "photos"}
_MASK_WORDS = {
    *("mask", "masks", "label", "labels", "annotation", "annotations", "segmentations"),
    *("gt", "gts", "groundtruth", "groundtruths", "softmap"),
}
# Folders of the public sets that hold other things under the photos' names.
_OTHER_FOLDERS = re.compile(r"illustration|lesion|microaneurysm|haemorrhage|exudate|expert\d|_cropped$")
# What follows the photo's name in a mask's: _disc, -Cup-Avg, -1-Disc-T, _ODsegSoftmap, _mask, .seg
_ENDING = re.compile(
    r"(?:-1(?=-\w+-t$))?[-_. ](?:(?P<part>dis[ck]|cup|od|oc)(?:segsoftmap|-avg|-t)?(?:[-_. ](?:mask|seg))?"
    r"|mask|label|gt|seg|segmentation)$"
)


@dataclass(frozen=True)
class Matches:
    """
    Attributes:
        photos: by name, which is the path from `images/` or, without one, from the folder.
        masks: by a photo's name: one file, or the disc's and the cup's.
        problems: a line for each photo and mask that is left over.
    """

    photos: dict[str, Path]
    masks: dict[str, tuple[Path, ...]]
    problems: list[str]
    has_masks: bool


def camera_photos(path: Path) -> dict[str, Path]:
    """As `find_photos`, but that no mask of a labelled folder is taken for a photo."""
    if is_studies_folder(path):
        return find_photos(path)
    if path.is_dir() and not _subfolder(path, "images") and (matches := match_masks(path)).masks:
        return matches.photos
    return find_photos(_subfolder(path, "images") or path)


def match_masks(folder: Path) -> Matches:
    photos, mask_files = _photos_and_masks(folder)
    by_key = defaultdict(list)
    for name, photo in photos.items():
        for key in {_plain(photo.name), _plain(stem_of(photo.name))}:
            by_key[key].append(name)

    found: dict[str, list[tuple[str, Path]]] = defaultdict(list)
    problems = []
    for mask in mask_files:
        key, part = _photo_key(mask, by_key)
        namesakes = {name: photos[name] for name in by_key.get(key, [])}
        owners = _owners(_place(mask, folder, key), namesakes, folder)
        for name in owners:
            found[name].append((part or _part_by_folder(mask, photos[name], folder), mask))
        if not owners:
            problems.append(f"{mask} matches no photo")

    masks = {}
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
    return Matches(photos, masks, problems, bool(mask_files))


def _photos_and_masks(folder: Path) -> tuple[dict[str, Path], list[Path]]:
    images, masks = _subfolder(folder, "images"), _subfolder(folder, "masks")
    if not images:
        photos = [file for file in images_in(folder) if _role(file, folder) == "photo"]
        mask_files = [file for file in images_in(folder, is_mask_file) if _role(file, folder) == "mask"]
        return {photo.relative_to(folder).as_posix(): photo for photo in photos}, mask_files
    if masks:
        return find_photos(images), list(images_in(masks, is_mask_file))
    beside = (file for file in images_in(folder, is_mask_file) if not file.is_relative_to(images))
    return find_photos(images), [file for file in beside if _role(file, folder, beside_images=True) == "mask"]


def _subfolder(folder: Path, name: str) -> Path | None:
    return next(
        (each for each in sorted(folder.glob("*")) if each.name.lower() == name and each.is_dir()), None
    )


def _plain(name: str) -> str:
    """A name as disks compare it that ignore case, or that store accents apart from their letters."""
    return unicodedata.normalize("NFC", name).casefold()


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+", name.lower()))


def _folders(file: Path, top: Path) -> list[str]:
    return [_plain(name) for name in file.parent.relative_to(top).parts]


def _role(file: Path, top: Path, *, beside_images: bool = False) -> str:
    folders = _folders(file, top)
    if any(_OTHER_FOLDERS.search(name) for name in folders):
        return "other"
    # Elsewhere OD, as a folder or at the end of a name, means a right eye.
    part_words = (_DISC_WORDS | _CUP_WORDS) - (set() if beside_images else {"od"})
    ending = _ENDING.search(_plain(stem_of(file.name)))
    in_mask_folder = any(_words(name) & _MASK_WORDS or name in part_words for name in folders)
    return "mask" if in_mask_folder or (ending and ending["part"] != "od") else "photo"


def _photo_key(mask: Path, keys: Iterable[str]) -> tuple[str, str]:
    """The photo's name within a mask's, and the part that the rest names: disc, cup, or nothing for both."""
    key = _plain(stem_of(mask.name))
    while key not in keys and (ending := _ENDING.search(key)):
        key = key[: ending.start()]
        if ending["part"]:
            return key, "cup" if ending["part"] in _CUP_WORDS else "disc"
    return key, ""


def _part_by_folder(mask: Path, photo: Path, top: Path) -> str:
    for name in reversed(_folders(mask, top)):
        disc, cup = (bool(_words(name) & words) for words in (_DISC_WORDS, _CUP_WORDS))
        if (disc or cup) and name not in _folders(photo, top):
            return "" if disc and cup else "disc" if disc else "cup"
    return ""


def _place(file: Path, top: Path, key: str) -> list[str]:
    """The folders that tell equal names apart, such as a patient's: those that name no kind of file."""
    kinds = (_PHOTO_WORDS | _MASK_WORDS | _DISC_WORDS | _CUP_WORDS) - {"od"}
    return [name for name in _folders(file, top) if name != key and not _words(name) & kinds]


def _owners(place: list[str], namesakes: dict[str, Path], top: Path) -> list[str]:
    """The photos in a mask's place or, failing that, the only one of its name unless their places clash."""
    places = {name: _place(photo, top, _plain(stem_of(photo.name))) for name, photo in namesakes.items()}
    if same := [name for name in places if places[name] == place]:
        return same
    near = [name for name in places if {*place} <= {*places[name]} or {*places[name]} <= {*place}]
    return near if len(near) == 1 else []
