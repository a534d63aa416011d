"""Finding the photos under the paths that a user gives."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath

from cupdisc.errors import CupdiscError
from cupdisc.formats import dicom, nifti, raster

PHOTO_SUFFIXES = (*raster.SUFFIXES, *dicom.SUFFIXES, *nifti.SUFFIXES)

# What an output folder holds.
TABLE, MASKS, REPORT, PREVIEWS = "measurements.csv", "masks", "report.html", "previews"
# What a MONAI Label studies folder holds beside its photos, and the tag of the labels that people saved.
LABELS, MODELS, FINAL = "labels", "models", "final"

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


def holds_studies(folder: Path) -> bool:
    """Whether MONAI Label has used a folder for its studies."""
    return (folder / LABELS / FINAL).is_dir()


def stem_of(name: str) -> str:
    """A name without its extension. The end of a DICOM file's name, such as `1.2.840.7`, is none."""
    if name.lower().endswith(".nii.gz"):
        return name[: -len(".nii.gz")]
    suffix = PurePath(name).suffix
    return name.removesuffix(suffix) if suffix[1:].isalpha() else name


def distinct_stems(names: list[str]) -> dict[str, str]:
    """Each name without its extension, or with it where two would clash, even on a disk that ignores case."""
    short = {name: stem_of(name) for name in names}
    uses = Counter(stem.casefold() for stem in short.values())
    stems, taken = {}, set()
    for name in names:
        stem = short[name] if uses[short[name].casefold()] == 1 else name
        while stem.casefold() in taken:
            stem += "_"
        stems[name] = stem
        taken.add(stem.casefold())
    return stems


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

    Hidden files and other litter are passed over, and so are earlier results and the labels of studies.
    """
    above |= {folder.resolve()}  # links may lead in a circle
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in _LITTER:
            continue
        if path.is_dir():
            if path.resolve() not in above and not _is_output(path):
                yield from images_in(path, wanted, above)
        elif wanted(path):
            yield path


def _is_output(folder: Path) -> bool:
    if folder.name in (MASKS, PREVIEWS):
        return holds_results(folder.parent)
    return folder.name in (LABELS, MODELS) and holds_studies(folder.parent)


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
    root = common_folder([path if path.is_dir() else path.parent for path in given])
    return {name_from(root, photo): photo for photo in photos}


def common_folder(folders: Sequence[PurePath]) -> PurePath | None:
    """The deepest folder that holds them all. On Windows, folders on two drives have none."""
    return next(
        (each for each in (folders[0], *folders[0].parents) if all(f.is_relative_to(each) for f in folders)),
        None,
    )


def name_from(root: PurePath | None, path: PurePath) -> str:
    """A path as a name that can be put below any folder. Without a root, it starts with its drive."""
    return path.relative_to(root).as_posix() if root else path.as_posix().replace(":", "").lstrip("/")
