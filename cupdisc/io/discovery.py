"""Finding the photos under the paths that a user gives."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import Paths, as_paths, common_folder, name_from, printable, stem_of
from cupdisc.io.folders import is_output_folder
from cupdisc.io.formats import dicom, itk_files, nifti, raster

PHOTO_SUFFIXES = (*raster.SUFFIXES, *dicom.SUFFIXES, *nifti.SUFFIXES, *itk_files.SUFFIXES)


# What systems, storage boxes and DICOM discs put beside photos, apart from hidden files.
_LITTER = frozenset(
    {
        "$recycle.bin",
        "system volume information",
        "__macosx",
        "@eadir",
        "dicomdir",
        "thumbs.db",
        "desktop.ini",
    }
)
_MOST_KINDS_SHOWN = 12


def is_photo_file(path: Path) -> bool:
    """By its extension, or else by how it starts: DICOM files often have none."""
    if path.name.lower().endswith(PHOTO_SUFFIXES):
        return not path.name.lower().endswith(".seg.nrrd")
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                unnamed = stem_of(path.name) == path.name and file.read(4).startswith(raster.SIGNATURES)
            return unnamed or dicom.is_dicom(path)
    return False


def images_in(
    folder: Path, wanted: Callable[[Path], bool] = is_photo_file, above: frozenset[Path] = frozenset()
) -> Iterator[Path]:
    """The image files in a folder and its subfolders, in order of name.

    Hidden files and other litter are passed over, and so are earlier results and the labels of studies.
    """
    above |= {folder.resolve()}  # links may lead in a circle
    for path in sorted(folder.iterdir(), key=lambda path: os.path.normcase(path.name)):
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        if path.is_dir():
            if path.resolve() not in above and not is_output_folder(path):
                yield from images_in(path, wanted, above)
        elif wanted(path):
            yield path


def find_photos(paths: Paths, passed_over: list[Path] | None = None) -> dict[str, Path]:
    """Photos by name, which is the path from the deepest folder that holds all of `paths`.

    A path that yields no photo is an error. Other files, but for litter, are added to `passed_over`.
    """

    def is_wanted(file: Path) -> bool:
        if not (is_photo := is_photo_file(file)) and passed_over is not None:
            passed_over.append(file)
        return is_photo

    given = as_paths(paths)
    photos: list[Path] = []
    for path in given:
        if not path.exists():
            raise CupdiscError(f"{path} does not exist")
        found = list(images_in(path, is_wanted)) if path.is_dir() else [path]
        if not found:
            raise CupdiscError(f"there are no photos in {path} (looked for {' '.join(PHOTO_SUFFIXES)})")
        photos += found
    root = common_folder([path if path.is_dir() else path.parent for path in given])
    return {name_from(root, photo): photo for photo in photos}


def describe_passed_over(files: Sequence[Path]) -> str:
    kinds = Counter(printable(file.suffix.lower()) or "no extension" for file in files).most_common()
    listed = ", ".join(f"{count} {kind}" for kind, count in kinds[:_MOST_KINDS_SHOWN])
    more = ", and others" * (len(kinds) > _MOST_KINDS_SHOWN)
    return f"Passed over, as no photos in a format that is read: {len(files)} ({listed}{more})"
