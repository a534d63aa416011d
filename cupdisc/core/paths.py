"""Paths as users give them, and the names that files are known by."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePath

PathLike = str | os.PathLike[str]


Paths = PathLike | Sequence[PathLike]

DETACHED_SUFFIXES = (".nhdr", ".mhd")  # headers whose pixels are in another file
_DATA_FILE = re.compile(rb"^(?:ElementDataFile *=|data ?file:) *(.+?)\s*$", re.MULTILINE)


def as_paths(paths: Paths) -> list[Path]:
    """One path or several, as absolute paths. Links keep the names that the user knows them by."""
    several = paths if isinstance(paths, list | tuple) else [paths]
    return [Path(os.path.abspath(str(path))) for path in several]  # noqa: PTH100


def stem_of(name: str) -> str:
    """A name without its extension. The end of a DICOM file's name, such as `1.2.840.7`, is none."""
    if name.lower().endswith(".nii.gz"):
        return name[: -len(".nii.gz")]
    suffix = PurePath(name).suffix
    return name.removesuffix(suffix) if re.fullmatch(r"\.([^\W\d_]+|jp2|j2[kc])", suffix, re.I) else name


def data_file_of(header: Path) -> Path | None:
    """The file beside a detached header that holds its pixels."""
    if header.suffix.lower() not in DETACHED_SUFFIXES:
        return None
    with header.open("rb") as stream:
        named = _DATA_FILE.search(stream.read(2**20))
    data = header.parent / os.fsdecode(named[1]) if named else header
    return data if data != header and data.parent == header.parent and data.is_file() else None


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


def common_folder(folders: Sequence[PurePath]) -> PurePath | None:
    """The deepest folder that holds them all. On Windows, folders on two drives have none."""
    return next(
        (each for each in (folders[0], *folders[0].parents) if all(f.is_relative_to(each) for f in folders)),
        None,
    )


def name_from(root: PurePath | None, path: PurePath) -> str:
    """A path as a name that can be put below any folder. Without a root, it starts with its drive."""
    # `relative_to` would take most of the time that a large folder needs to be listed.
    return "/".join(path.parts[len(root.parts) :]) if root else path.as_posix().replace(":", "").lstrip("/")


def printable(name: str) -> str:
    """A file's name as text, though its bytes may be in an encoding other than the system's."""
    return name.encode(errors="backslashreplace").decode()


def some_of(names: Iterable[str], most: int = 5) -> str:
    """For a message."""
    listed = list(map(printable, names))
    return ", ".join(listed[:most]) + (f" and {len(listed) - most} more" if len(listed) > most else "")
