"""Whose eye each row shows and when, as its photo's path, a sheet or its DICOM fields say."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cupdisc.core.acquisition import Acquisition
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import as_paths, some_of
from cupdisc.core.threads import map_in_threads
from cupdisc.io.formats.dicom import read_subject
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.photo_table import Titles
from cupdisc.io.sheet import Sheet
from cupdisc.io.subject import patient_key
from cupdisc.study.drawings import as_json, measured
from cupdisc.study.places import path_at, place_of
from cupdisc.study.records import Cells, Columns, PersonRecord, Source, now
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import COLUMNS, SUBJECT_COLUMNS, Row

logger = logging.getLogger(__name__)

_pattern_of = cache(NamePattern)
_ROWS_AT_ONCE = 200  # that are measured again, while others wait for the lock


@dataclass(frozen=True)
class SubjectOptions:
    """What a user gives. The folder remembers each until it is given again.

    Attributes:
        reference: a column of the user's, and the value that marks the healthy in it.
    """

    names: NamePattern | None = None
    sheet: Path | None = None
    titles: Titles | None = None
    dicom_fields: bool = False
    reference: tuple[str, str] | None = None

    def check(self, photos: Mapping[str, Path], acquisition: Acquisition) -> None:
        """Before any work."""
        if self.names and acquisition.eye and "eye" in self.names.fields:
            raise CupdiscError("give the side with --eye or with {eye} in --names, not both")
        first = next(iter(photos), None)
        if self.names and not any(map(self.names.read, photos.values())):
            raise CupdiscError(f"the pattern {self.names.text} fits no photo's path, such as {first}")
        if self.sheet and not Sheet(self.sheet, self.titles).rows_for(photos, quiet=True):
            raise CupdiscError(f"no row of {self.sheet} names any of the photos, such as {first}")

    def remember_in(self, results: ResultFolder) -> None:
        given: dict[str, Any] = {
            "pattern": self.names and self.names.text,
            "dicom_fields": self.dicom_fields,
            "reference": self.reference,
        }
        options = {name: value for name, value in given.items() if value}
        if self.sheet:
            options |= {"sheet": place_of(as_paths(self.sheet)[0]), "titles": dict(self.titles or {})}
        with results.locked():
            results.remember(**options)


NOT_GIVEN = SubjectOptions()


def update_subjects(results: ResultFolder, *, afresh: Collection[Row] = ()) -> None:
    """Bring every row in step with what the folder remembers.

    Args:
        afresh: rows that take the latest pattern, though they have one of their own.
    """
    with results.locked():
        rows, options = list(results.ordered()), results.remembered
    if not (options.pattern or options.sheet or options.dicom_fields):
        return
    untagged = [
        row for row in rows if options.dicom_fields and row.source.tagged is None and row.source.place
    ]
    tagged = dict(
        zip(untagged, map_in_threads(lambda row: read_subject(_path_of(row)), untagged), strict=True)
    )
    sheet = _sheet_of(results)
    listed = sheet.rows_for({row.source.file: _path_of(row) for row in rows}) if sheet else {}
    with results.locked():
        rows, sources = list(results.ordered()), []
        if sheet:
            _carry_columns(results, sheet, listed)
        for row in rows:
            source, changes = row.source, dict[str, Any](tagged=tagged.get(row, row.source.tagged))
            before = None if row in afresh else source.named
            if pattern := before.origin if before else options.pattern:
                changes["named"] = _pattern_of(pattern).read(_path_of(row)) or before
            if source.file in listed:
                changes["listed"] = listed[source.file][0]
            if (changed := replace(source, **changes)) != source:
                sources.append(changed)
        results.add(*sources)
        mark_shared_photos(results)
        had = (name for name in SUBJECT_COLUMNS if any(getattr(row.subject, name) for row in rows))
        results.remember(fields=tuple(dict.fromkeys([*options.fields, *had])))
    if sheet and (unlisted := [row.source.file for row in rows if not row.source.listed]):
        logger.warning(
            "Photos that %s does not list: %d, such as %s", sheet.file, len(unlisted), some_of(unlisted, 3)
        )
    _measure_again(results, rows)


def mark_shared_photos(results: ResultFolder) -> None:
    """Those that stand under two patients. Hold the lock."""
    by_content = defaultdict(list)
    for row in results.ordered():
        by_content[row.source.content if row.subject.patient else ""].append(row)
    sources: list[Source] = []
    for content, rows in by_content.items():
        one_of = {patient_key(row.subject.patient): row.id for row in rows} if content and rows[1:] else {}
        for row in rows:
            others = (each for patient, each in one_of.items() if patient != patient_key(row.subject.patient))
            if (other := next(others, "")) != row.source.other_patient:
                sources.append(replace(row.source, other_patient=other))
    results.add(*sources)


def _path_of(row: Row) -> Path:
    return path_at(row.source.place or place_of(row.source.found_as))


def _sheet_of(results: ResultFolder) -> Sheet | None:
    """Where it has moved, the rows keep what it said."""
    options = results.remembered
    return (
        Sheet(path_at(options.sheet), options.titles)
        if options.sheet and path_at(options.sheet).is_file()
        else None
    )


def _carry_columns(
    results: ResultFolder, sheet: Sheet, listed: Mapping[str, tuple[Any, dict[str, str]]]
) -> None:
    """Only from the rows that have changed in the sheet, so that an edit in the table stands until then."""
    titles = {each: f"{each} (sheet)" if each.casefold() in COLUMNS else each for each in sheet.others}
    changes: list[PersonRecord] = []
    has_new_columns = not set(titles.values()) <= set(results.columns)
    for name, (subject, cells) in listed.items():
        if (row := results.named.get(name)) and (has_new_columns or row.source.listed != subject):
            own = {**row.users_cells, **{title: cells[each] for each, title in titles.items() if cells[each]}}
            if own != row.users_cells:
                changes.append(Cells(row.id, now(), own))
    if changes:
        results.add_persons_work(
            Columns(now(), list(dict.fromkeys([*results.columns, *titles.values()]))), *changes
        )


def _measure_again(results: ResultFolder, rows: Sequence[Row]) -> None:
    """Store the model's drawings with a stated side or size, or each view would measure them again."""
    stale = [
        row for row in rows if not row.review.id and row.result.drawing and row.facts_for(row.result.drawing)
    ]
    for start in range(0, len(stale), _ROWS_AT_ONCE):
        with results.locked():
            for row in filter(
                None, (results.rows.get(each.id) for each in stale[start : start + _ROWS_AT_ONCE])
            ):
                if (
                    not row.review.id
                    and (drawing := row.whole(row.result.drawing))
                    and (facts := row.facts_for(drawing))
                ):
                    values = as_json(measured(drawing.packed().outlines(), **facts))
                    drawing = replace(
                        drawing, measurements=values, eye=facts["eye"], pixel_size=facts["pixel_size"]
                    )
                    results.add(replace(row.result, drawing=drawing))
