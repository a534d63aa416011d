"""Which files of a labelled folder are photos, which are masks, and which are neither."""

import re
from dataclasses import dataclass
from pathlib import Path

from cupdisc.io.discovery import find_photos, images_in, is_photo_file
from cupdisc.io.labels.mask_files import is_mask_file
from cupdisc.io.labels.naming import CUP_WORDS, DISC_WORDS, MASK_WORDS, Named, words

# Folders of the public sets. The first hold their photos again, and the second hold masks of other things.
_COPIES = re.compile(r"illustration|_cropped$|^partitioned_randomly$")
_OTHER_MASKS = re.compile(r"lesion|microaneurysm|haemorrhage|exudate|expert\d|illustration|_cropped$")
_NEITHER = re.compile(r"/imageswithcontours/|_(disc|cup)_exp[2-9]$")  # in PAPILA


@dataclass(frozen=True)
class Roles:
    """`photos` are by name, which is the path from `images/` or, without one, from the folder."""

    photos: dict[str, Named]
    masks: list[Named]
    passed_over: list[Path]


def find_roles(folder: Path) -> Roles:
    images, masks = subfolder(folder, "images"), subfolder(folder, "masks")
    if not images:
        return _by_names(folder, [Named(file, folder) for file in images_in(folder, _is_either)])
    photos = {name: Named(photo, folder) for name, photo in find_photos(images).items()}
    if masks:
        return Roles(photos, [Named(file, folder) for file in images_in(masks, is_mask_file)], [])
    beside = [
        Named(file, folder) for file in images_in(folder, is_mask_file) if not file.is_relative_to(images)
    ]
    mask_files = [file for file in beside if _in_mask_folder(file, DISC_WORDS) or _has_ending(file)]
    return _without_others(photos, mask_files, beside)


def subfolder(folder: Path, name: str) -> Path | None:
    return next(
        (each for each in sorted(folder.glob("*")) if each.name.lower() == name and each.is_dir()), None
    )


def _by_names(folder: Path, files: list[Named]) -> Roles:
    stems, claimed = {file.stem for file in files}, {key for file in files for key, *_ in file.readings[1:]}

    def is_mask(file: Named) -> bool:
        if _in_mask_folder(file, DISC_WORDS - {"od"}):
            return True
        if file.stem.endswith(("_od", "-od", ".od", " od")):  # a right eye, unless its cup is beside it
            return file.stem[:-3] in stems and f"{file.stem[:-1]}c" in stems
        # A photo may be named as a mask is. Then another is named after it, and it after none.
        is_photo = file.stem in claimed and not any(key in stems for key, *_ in file.readings[1:])
        return _has_ending(file) and not is_photo

    masks = [file for file in files if is_mask(file) and is_mask_file(file.path)]
    pictures = [file for file in files if not is_mask(file) and is_photo_file(file.path)]
    originals = {file.stem for file in pictures if not any(map(_COPIES.search, file.folders))}
    photos = {
        file.path.relative_to(folder).as_posix(): file
        for file in pictures
        if not (_is_neither(file) or (file.stem in originals and any(map(_COPIES.search, file.folders))))
    }
    return _without_others(photos, masks, files)


def _without_others(photos: dict[str, Named], masks: list[Named], all_files: list[Named]) -> Roles:
    """A folder's name counts against its masks only where no photo's folder has that name."""
    of_photos = {name for photo in photos.values() for name in photo.folders}
    masks = [
        mask
        for mask in masks
        if not (_is_neither(mask) or any(_OTHER_MASKS.search(name) for name in {*mask.folders} - of_photos))
    ]
    used = {file.path for file in (*photos.values(), *masks)}
    return Roles(photos, masks, [file.path for file in all_files if file.path not in used])


def _is_either(path: Path) -> bool:
    return is_mask_file(path) or is_photo_file(path)


def _is_neither(file: Named) -> bool:
    return bool(_NEITHER.search("/".join(["", *file.folders, file.stem])))


def _in_mask_folder(file: Named, disc_words: set[str]) -> bool:
    return any(words(name) & MASK_WORDS or name in disc_words | CUP_WORDS for name in file.folders)


def _has_ending(file: Named) -> bool:
    return len(file.readings) > 1
