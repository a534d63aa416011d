"""Finding the photos under the paths that a user gives."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from cupdisc.errors import CupdiscError
from cupdisc.formats import dicom, nifti, raster

PHOTO_SUFFIXES = (*raster.SUFFIXES, *dicom.SUFFIXES, *nifti.SUFFIXES)

# What an output folder holds.
TABLE, MASKS, REPORT, PREVIEWS = "measurements.csv", "masks", "report.html", "previews"

# What systems, storage boxes and DICOM discs put beside photos, apart from hidden files.
_LITTER = frozenset({"$recycle.bin", "system volume information", "__macosx", "@eadir", "dicomdir"})

PathLike = str | os.PathLike[str]
Paths = PathLike | Sequence[PathLike]


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, as absolute paths. Links keep the names that the user knows them by."""
    several = paths if isinstance(paths, list | tuple) else [paths]
    return [Path(os.path.abspath(str(path))) for path in several]  # noqa: PTH100


def holds_results(folder: Path) -> bool:
    """Whether cupdisc has used a folder for its output."""
    if not (folder / TABLE).is_file():
        return False
    with (folder / TABLE).open(encoding="utf-8-sig", errors="replace") as lines:
        return lines.readline().startswith("file,status,reason,mask,")


def stem_of(name: str) -> str:
    """A name without its extension. The end of a DICOM file's name, such as `1.2.840.7`, is none."""
    if name.lower().endswith(".nii.gz"):
        return name[: -len(".nii.gz")]
    suffix = PurePath(name).suffix
    return name.removesuffix(suffix) if suffix[1:].isalpha() else name


def is_photo_file(path: Path) -> bool:
    """By its extension, or else by how it starts: DICOM files often have none."""
    if path.name.lower().endswith(PHOTO_SUFFIXES):
        return True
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

    Hidden files and other litter are passed over, and so are the masks and previews of earlier results.
    """
    above |= {folder.resolve()}  # links may lead in a circle
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        if path.is_dir():
            if path.resolve() not in above and not (path.name in (MASKS, PREVIEWS) and holds_results(folder)):
                yield from images_in(path, wanted, above)
        elif wanted(path):
            yield path


def find_photos(paths: Paths) -> dict[str, Path]:
    """Photos by name, which is the path from the deepest folder that holds all of `paths`.

    A path that yields no photo is an error.
    """
    given = as_paths(paths)
    photos: list[Path] = []
    for path in given:
        if not path.exists():
            raise CupdiscError(f"{path} does not exist")
        found = list(images_in(path)) if path.is_dir() else [path]
        if not found:
            raise CupdiscError(f"there are no photos in {path} (looked for {' '.join(PHOTO_SUFFIXES)})")
        photos += found
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in given])
    return {photo.relative_to(root).as_posix(): photo for photo in photos}
