"""Where the rows' photos are. A photo is recognised by its content, wherever it has gone."""

import os
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from msgspec.structs import replace

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of, size_in, version_of
from cupdisc.core.paths import PathLike, as_paths, printable
from cupdisc.core.threads import map_in_threads
from cupdisc.study.records import Source
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row


def place_of(path: PathLike) -> str:
    """A path as the records hold it. Its bytes need not be text."""
    return quote(os.fsencode(path), safe="/\\: ")


def path_at(place: str) -> Path:
    return Path(os.fsdecode(unquote_to_bytes(place)))


def placed(source: Source, photo: Path, folder: Path, *, version: str, content: str) -> Source:
    try:
        nearby = place_of(os.path.relpath(photo, folder))
    except ValueError:  # on another drive
        nearby = ""
    return replace(source, place=place_of(photo), nearby=nearby, version=version, content=content)


def photo_of(results: ResultFolder, row: Row) -> Path | None:
    """None where it has moved, or another picture has taken its place."""
    source = row.source
    for place in filter(None, (source.place, source.nearby)):
        [path] = as_paths(results.folder / path_at(place))
        version = version_of(path)
        if version and (version == source.version or source.content in ("", content_of(path))):
            return path
    return None


def photos_of(results: ResultFolder) -> tuple[dict[str, Path], int]:
    """The photos that no person has rejected, by their rows' names, and how many more are out of reach."""
    with results.locked():
        rows = [row for row in results.ordered() if row.review.verdict != "rejected"]
    photos = {row.source.file: photo for row in rows if (photo := photo_of(results, row))}
    if not photos:
        raise missing_photos(results, rows)
    return photos, len(rows) - len(photos)


def missing_photos(results: ResultFolder, rows: Sequence[Row]) -> CupdiscError:
    if not rows:
        return CupdiscError(f"{results.folder} has no photo that can be used")
    return CupdiscError(
        f"photos of {results.folder} are not where they were, such as {rows[0].source.file}; "
        "give their new place in the review page, or to `cupdisc review` with --photos"
    )


def follow_photos(
    results: ResultFolder, photos: Mapping[str, Path], *, renaming: bool = True
) -> dict[str, Row]:
    """Point the rows at those of `photos` that are theirs, after these were touched, moved or renamed.

    Returns, for each other photo that is a copy of a row's, that row.
    """
    with results.locked():
        at_place = {name: results.placed.get(place_of(photo)) for name, photo in photos.items()}
        rows = list(results.ordered())
    versions = {name: version_of(photo) for name, photo in photos.items()}
    claimed = {name: row for name, row in at_place.items() if row and row.source.version == versions[name]}
    # A file of a size that no row has is new, and is not read until its turn comes.
    sizes = {size_in(row.source.content) for row in rows}
    unread = [name for name in photos if name not in claimed and size_in(versions[name]) in sizes]
    contents = dict(zip(unread, map_in_threads(content_of, (photos[name] for name in unread)), strict=True))
    by_content = defaultdict(list)
    for row in rows:
        by_content[row.source.content].append(row)
    by_content.pop("", None)

    taken, found = set(claimed.values()), {}
    here = set(filter(None, at_place.values()))
    rules: list[Callable[[str, Row], bool]] = [
        lambda name, row: row is at_place[name],
        lambda name, row: row.source.found_as == printable(name),
        lambda name, row: row in here or not (row.source.place and path_at(row.source.place).exists()),
    ]
    for fits in rules:
        for name in (name for name in unread if name not in found):
            free = (row for row in by_content.get(contents[name], ()) if row not in taken)
            if match := next((row for row in free if fits(name, row)), None):
                found[name] = match
                taken.add(match)
    others = {name: photo for name, photo in photos.items() if name not in claimed and name not in found}
    for name, row in _of_old_rows(results, others, [row for row in rows if _is_unknown(row.source)]).items():
        found[name], contents[name] = row, content_of(photos[name])

    with results.locked():
        sources = {
            name: placed(
                row.source, photos[name], results.folder, version=versions[name], content=contents[name]
            )
            for name, row in found.items()
            if row.id in results.rows
        }
        if sources:
            _move(results, _renamed(results, sources) if renaming else sources)
    return {
        name: by_content[content][0]
        for name, content in contents.items()
        if name not in found and content in by_content
    }


def _renamed(results: ResultFolder, sources: dict[str, Source]) -> dict[str, Source]:
    """A row whose file was renamed takes the new name, unless that stays another row's."""
    renamed = {
        name: source
        for name, source in sources.items()
        if source.found_as != printable(name)
        and source.place != (before := results.rows[source.id].source).place
        and not _is_unknown(before)
    }
    while True:
        vacated = {source.file for source in renamed.values()}
        blocked = [
            name for name in renamed if printable(name) in results.named and printable(name) not in vacated
        ]
        if not blocked:
            break
        for name in blocked:
            del renamed[name]
    return sources | {
        name: replace(source, file=printable(name), found_as=printable(name))
        for name, source in renamed.items()
    }


def _move(results: ResultFolder, sources: dict[str, Source]) -> None:
    moving = {source.id for source in sources.values()}
    displaced = filter(None, (results.placed.get(source.place) for source in sources.values()))
    results.add(*(unplaced(row.source) for row in displaced if row.id not in moving), *sources.values())


def unplaced(source: Source) -> Source:
    return replace(source, place="", nearby="", version="")


def _is_unknown(source: Source) -> bool:
    return not (source.content or source.place)


def _of_old_rows(results: ResultFolder, photos: Mapping[str, Path], rows: Sequence[Row]) -> dict[str, Row]:
    """A row of 0.6.0 has only a name, which the photo's path must end with, and a look."""
    if not rows:
        return {}
    from cupdisc.study.likeness import looks_like  # seldom needed

    named = {row.source.found_as: row for row in rows}

    def row_of(photo: Path) -> Row | None:
        endings = (printable("/".join(photo.parts[at:])) for at in range(1, len(photo.parts)))
        namesakes = (named[ending] for ending in endings if ending in named)
        return next((row for row in namesakes if looks_like(results, row, photo)), None)

    names: dict[Row, str] = {}
    for name, row in zip(photos, map_in_threads(row_of, photos.values()), strict=True):
        if row:
            names.setdefault(row, name)
    return {name: row for row, name in names.items()}
