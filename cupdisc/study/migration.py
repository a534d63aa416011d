"""Giving records to a results folder of 0.6.0, which has only its table, its masks and a journal.

It has no hash of its masks, so each is measured against its row to tell an edit. A copy of each is kept.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace
from tqdm import tqdm

from cupdisc.core.acquisition import EYES
from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import digest, version_of
from cupdisc.core.outlines import CUP, Outlines
from cupdisc.core.paths import printable, stem_of
from cupdisc.core.threads import map_in_threads
from cupdisc.io.folders import MASKS, OLD_JOURNAL, TABLE
from cupdisc.io.formats.decoded import reading
from cupdisc.io.formats.nifti import read_nifti
from cupdisc.io.formats.voxel_grid import VoxelGrid
from cupdisc.io.labels import read_label
from cupdisc.io.labels.mask_files import read_layers
from cupdisc.io.names import NameIndex
from cupdisc.io.tables import Table, read_table, rounded
from cupdisc.study.drawings import MEASUREMENTS, as_json, drawing_of, measured
from cupdisc.study.records import (
    Cells,
    Columns,
    Drawing,
    Files,
    ModelRecord,
    PersonRecord,
    PixelSize,
    Result,
    Source,
    Stamp,
    TableDigests,
    now,
)
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import COLUMNS, NIFTI, PNG
from cupdisc.study.table import users_cells

_MODEL = "unrecorded, from cupdisc 0.6.0 or earlier"
_COLUMNS = COLUMNS[: COLUMNS.index("nifti_mask") + 1]
_EXTENTS = [f"{part}_{size}_px" for part in ("disc", "cup") for size in ("height", "width", "area", "x", "y")]
_CARD_SIDE = 1000  # of the square on which the journal has a preview's outlines


def migrate(results: ResultFolder) -> None:
    """The rows are stored last and all at once, so that an interrupted migration starts again."""
    folder, table = results.folder, None
    entries = {printable(entry["row"]["file"]): entry for entry in _journal(folder)}
    if (folder / TABLE).is_file():
        results.keep(TABLE, content := (folder / TABLE).read_bytes())
        table = read_table(folder / TABLE)
        index = NameIndex(entries)
        for cells in table.rows.values():
            row = {name: _value(name, cells[column]) for name in _COLUMNS if (column := table.find(name))}
            if row.get("status") in ("ok", "review", "failed") and not index.find(row["file"]):
                entries.setdefault(row["file"].removeprefix("./"), {"row": row, "card": {}})

    ids = {name: _id_of(entry["row"]) for name, entry in entries.items()}
    taken = {row_id.casefold() for row_id in ids.values()}
    for name in (name for name in entries if not ids[name]):
        options = (stem_of(name), *(name + "_" * n for n in range(len(entries) + 1)))
        ids[name] = next(
            each
            for each in options
            if each.casefold() not in taken and not results.file_for(each, MASKS, PNG).exists()
        )
        taken.add(ids[name].casefold())

    converted = map_in_threads(
        lambda name: _convert(results, Source(ids[name], name, name), entries[name]), entries
    )
    records = [
        each for some in tqdm(converted, "Opening", len(entries), unit="photo", disable=None) for each in some
    ]
    if table:
        records.append(TableDigests([digest(content)]))
        _store_columns(results, table, ids)
    results.replace_models_work(records)


def _store_columns(results: ResultFolder, table: Table, ids: Mapping[str, str]) -> None:
    columns, cells, _ = users_cells(table, ids, _COLUMNS)
    stored: list[PersonRecord] = [Cells(ids[name], now(), its) for name, its in cells.items() if its]
    results.person_log.rewrite(lambda version: [Columns(now(), columns), *stored])


def _journal(folder: Path) -> Iterator[dict[str, Any]]:
    if (folder / OLD_JOURNAL).is_file():
        for line in (folder / OLD_JOURNAL).read_bytes().splitlines():
            with suppress(ValueError):  # cut off by a loss of power
                yield json.loads(line)


def _value(column: str, cell: str) -> Any:
    """A cell of the table, which a spreadsheet may have given a decimal comma."""
    if column not in MEASUREMENTS or column == "eye":
        return cell if cell or column != "eye" else None
    with suppress(ValueError):
        return json.loads(cell.replace(",", ".").lower())
    return None


def _id_of(row: Mapping[str, Any]) -> str:
    return printable(row.get("mask") or "").removeprefix(f"{MASKS}/").removesuffix(PNG)


def _convert(results: ResultFolder, source: Source, entry: Mapping[str, Any]) -> list[ModelRecord]:
    row, card = entry["row"], entry["card"]
    result = Result(source.id, row["status"], printable(row.get("reason") or ""), model=_MODEL)
    if not row.get("mask"):
        return [source, result]
    values: dict[str, Any] = {name: rounded(row[name]) for name in MEASUREMENTS if row.get(name) is not None}
    if values.get("eye") not in EYES:
        values.pop("eye", None)
    facts: dict[str, Any] = {"model": _MODEL, "pixel_size": _pixel_size(row), "vcdr_margin": _margin(row)}
    # Of a mask that was edited or is gone, only the numbers remain of the model's work.
    drawing = Drawing(
        "",
        as_json(None),
        as_json(["", ""]),
        as_json(values),
        vcdr=values.get("vcdr"),
        eye=values.get("eye"),
        **facts,
    )
    stamps, header = {}, b""
    for suffix in (PNG, NIFTI) if row.get("nifti_mask") else (PNG,):
        file = results.file_for(source.id, MASKS, suffix)
        if not file.is_file():
            continue
        results.keep(f"{MASKS}/{source.id}{suffix}", content := file.read_bytes(), durable=False)
        with suppress(CupdiscError):
            if suffix == NIFTI:
                with reading(file):
                    header = VoxelGrid(read_nifti(file)[1]).mask_header()
            if outlines := _unedited(file, values):
                same = drawing_of(outlines, values, **facts)
                drawing = drawing if drawing.key else same
                if same.key == drawing.key:
                    stamps[suffix] = Stamp(version_of(file), digest(content), same.key)
    result = replace(result, drawing=drawing, pixel_size=facts["pixel_size"], nifti_header=header)
    return [source, result, Files(source.id, stamps, _preview_square(card, values))]


def _unedited(file: Path, values: Mapping[str, Any]) -> Outlines | None:
    """The mask's outlines, if they have the row's sizes and places."""
    [classes, *_] = read_layers(file, None)
    if classes.ndim != 2 or not 0 < classes.max() <= CUP:
        classes = read_label([file], None)
    outlines = Outlines.of_mask(np.ascontiguousarray(classes, np.uint8))
    again = measured(outlines, eye=None, pixel_size=None)
    names = [name for name in _EXTENTS if name in values]
    return outlines if all(again.get(name) == values[name] for name in names) else None


def _pixel_size(row: Mapping[str, Any]) -> PixelSize | None:
    if not row.get("disc_width_mm"):
        return None
    return row["disc_width_mm"] / row["disc_width_px"], row["disc_height_mm"] / row["disc_height_px"]


def _margin(row: Mapping[str, Any]) -> float | None:
    return (
        max(row["vcdr_high"] - row["vcdr"], row["vcdr"] - row["vcdr_low"]) if row.get("vcdr_high") else None
    )


def _preview_square(card: Mapping[str, Any], values: Mapping[str, Any]) -> tuple[float, float, float] | None:
    """Where the preview lies on the photo, from where the disc lies on both."""
    if not card.get("outlines"):
        return None
    points = np.array(card["outlines"][0].split(), float).reshape(-1, 2)
    step = (values["disc_width_px"] + values["disc_height_px"] - 2) / np.ptp(points, axis=0).sum()
    x, y = (_CARD_SIDE - points.min(axis=0) - points.max(axis=0)) / 2 * step
    return float(values["disc_x_px"] + x), float(values["disc_y_px"] + y), float(_CARD_SIDE * step)
