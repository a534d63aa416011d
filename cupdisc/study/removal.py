"""Taking photos out of a results folder, with all that it holds about them."""

import glob
import logging
import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import as_paths, printable
from cupdisc.io.folders import EVALUATION, KEPT, MASKS, PREVIEWS, RECORDS, SCORES
from cupdisc.io.names import NameIndex
from cupdisc.io.tables import encode_header, encode_line, read_table
from cupdisc.study.places import place_of
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import NIFTI, PNG, PREVIEW_SUFFIX, Row
from cupdisc.study.subjects import mark_shared_photos
from cupdisc.study.views import Views

logger = logging.getLogger(__name__)


def find_rows(results: ResultFolder, files: Sequence[str]) -> list[Row]:
    """Each file is a name in the table, a folder of such names, or the path of a photo or its folder."""
    chosen: dict[str, Row] = {}
    with results.locked():
        index = NameIndex(results.named)
        for file in files:
            [path] = as_paths(file)
            inside, place = (
                printable(file).replace("\\", "/").removeprefix("./").rstrip("/") + "/",
                place_of(path),
            )
            name = index.find(printable(file))
            rows = (
                ([results.named[name]] if name else [])
                or [row for row in results.ordered() if row.source.file.startswith(inside)]
                or [row for at, row in results.placed.items() if at == place or at.startswith(place + os.sep)]
            )
            if not rows or not file.strip():
                raise CupdiscError(
                    f"{results.folder} has no photo {file}; give names from the table's column file"
                )
            chosen |= {row.id: row for row in rows}
    return list(chosen.values())


def remove_rows(results: ResultFolder, rows: Sequence[Row]) -> None:
    """Files go first and records last, so that the same call finishes an interrupted one."""
    views, ids = Views(results), {row.id for row in rows}
    with results.lock("views"):
        if not views.table.write():
            raise CupdiscError(
                f"{views.table.file} is open in another program; close it, so that its rows can go"
            )
        with results.locked():
            for row in rows:
                _remove_files(results, row)
            names = {row.source.file for row in rows}
            former = {row.source.found_as for row in rows} - results.named.keys()
            for table in [results.folder / SCORES, *results.folder.glob(f"{KEPT}/*.csv")]:
                _remove_from_table(table, NameIndex([*results.named, *former]), names | former, ids)
            _sweep(results.folder)
            results.person_log.drop(lambda record: getattr(record, "id", None) in ids)
            results.compact(without=ids)
            mark_shared_photos(results)
        views.write()
    for name, file in views.summaries.files.items():
        if file.name != name:
            logger.warning("Your own %s may still name these photos' patients", results.folder / name)


def _remove_files(results: ResultFolder, row: Row) -> None:
    files = [results.file_for(row.id, MASKS, suffix) for suffix in (PNG, NIFTI)]
    files.append(results.file_for(row.id, PREVIEWS, PREVIEW_SUFFIX))
    kept = results.file_for(row.id, f"{KEPT}/{MASKS}", "")
    for suffix in (PNG, NIFTI):
        files += kept.parent.glob(f"{glob.escape(kept.name)}.{'[0-9a-f]' * 8}{suffix}")
    for file in files:
        file.unlink(missing_ok=True)
        with suppress(OSError):  # a folder's name may be the patient's
            for folder in file.relative_to(results.folder).parents[:-2]:
                (results.folder / folder).rmdir()


def _remove_from_table(file: Path, index: NameIndex, names: Collection[str], ids: Collection[str]) -> None:
    if not file.is_file():
        return
    try:
        table = read_table(file)
    except CupdiscError:
        logger.warning("%s cannot be read, and may name these photos; look at it, or delete it", file)
        return
    # A photo that was renamed since is known by its mask.
    key, masks = table.find("file") or "", {f"{MASKS}/{row_id}{PNG}" for row_id in ids}
    left = [
        row
        for row in table.rows.values()
        if index.find(row[key]) not in names and row.get("mask") not in masks
    ]
    if len(left) < len(table.rows):
        atomic_write(
            file, [encode_header(table.columns), *(encode_line(row.values()) for row in left)], durable=True
        )


def _sweep(folder: Path) -> None:
    """What a killed run half wrote may show these photos, and so may an evaluation's plots."""
    partials = [file for inner in (MASKS, PREVIEWS, RECORDS) for file in (folder / inner).rglob(".*.partial")]
    for file in (*partials, *folder.glob(".*.partial"), folder / EVALUATION):
        if file.is_file():
            file.unlink()
