"""Finding the photos under the paths that a user gives."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from cupdisc.errors import CupdiscError

IMAGE_SUFFIXES = frozenset({".bmp", ".jpeg", ".jpg", ".png", ".ppm", ".tif", ".tiff", ".webp"})

# What an output folder holds.
TABLE, MASKS, REPORT, PREVIEWS = "measurements.csv", "masks", "report.html", "previews"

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


def images_in(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The image files in a folder and its subfolders, in order of name.

    Hidden files and folders are passed over, and so are the masks and previews of earlier results.
    """
    above |= {folder.resolve()}  # links may lead in a circle
    for path in sorted(folder.iterdir()):
        if path.name.startswith("."):
            continue
        if path.is_dir():
            if path.resolve() not in above and not (path.name in (MASKS, PREVIEWS) and holds_results(folder)):
                yield from images_in(path, above)
        elif path.suffix.lower() in IMAGE_SUFFIXES:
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
            raise CupdiscError(
                f"there are no photos in {path} (looked for {' '.join(sorted(IMAGE_SUFFIXES))})"
            )
        photos += found
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in given])
    return {photo.relative_to(root).as_posix(): photo for photo in photos}


def camera_photos(path: Path) -> dict[str, Path]:
    """As `find_photos`; of a labelled folder only `images/`, so that no mask is taken for a photo."""
    return find_photos(path / "images" if (path / "images").is_dir() else path)
