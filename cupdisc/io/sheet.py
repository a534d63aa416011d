"""A user's table with a row for each photo: who, which eye, when, at what scale, and columns of their own."""

import datetime
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import digest
from cupdisc.io.photo_table import PhotoTable, Titles
from cupdisc.io.subject import SIDES, Subject

# The titles under which each is found, besides its own.
_TITLES = {
    "patient": ("patient_id", "patient id"),
    "eye": ("side", "laterality"),
    "date": ("visit_date", "visit date"),
    "pixel_size": ("pixel_size_mm", "pixel size"),
    "axial_length": ("axial_length_mm", "axial length"),
}
_MILLIMETRES = {"pixel_size": (0, 0.5), "axial_length": (14, 40)}
_YEAR_FIRST = re.compile(r"(\d{4})[-/.]?(\d\d?)[-/.]?(\d\d?)(?:[ T].*)?")
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(\d{4})(?: .*)?")


class Sheet:
    """Only the rows that name a photo are checked, so that a line of totals does no harm.

    Attributes:
        fields: those of `Subject` that it has a column for.
        others: the user's own columns.
    """

    def __init__(self, file: Path, titles: Titles | None = None) -> None:
        self.file, titles = file, titles or {}
        self._photos = PhotoTable(file, titles=titles)
        self._table, self.fields = self._photos.table, {}
        for name, usual in _TITLES.items():
            if column := self._table.find(*([titles[name]] if name in titles else (name, *usual))):
                self.fields[name] = column
            elif name in titles:
                raise CupdiscError(
                    f"{file} has no column {titles[name]}, only {', '.join(self._table.columns)}"
                )
        self.others = [
            each for each in self._table.columns if each not in (self._photos.key, *self.fields.values())
        ]
        self._readers: dict[str, Callable[[str], Any]] = {
            "patient": str,
            "eye": _eye,
            "date": self._date_reader(),
            **{name: _number_reader(*limits) for name, limits in _MILLIMETRES.items()},
        }

    def rows_for(
        self, photos: Mapping[str, Path], *, quiet: bool = False
    ) -> dict[str, tuple[Subject, dict[str, str]]]:
        """Each listed photo's subject, and its row's cells."""
        numbers = self._photos.numbers_for(photos, quiet=quiet)
        return {name: (self._subject(number), self._table.rows[number]) for name, number in numbers.items()}

    def _subject(self, number: int) -> Subject:
        row, values = self._table.rows[number], {}
        for name, column in self.fields.items():
            try:
                if cell := row[column].strip():
                    values[name] = self._readers[name](cell)
            except ValueError as error:
                raise CupdiscError(f"row {number} of {self.file} has {cell} for {column}: {error}") from None
        return Subject(digest(ascii(row).encode()), **values)

    def _date_reader(self) -> Callable[[str], str]:
        """Whether the day or the month comes first is decided by the whole column."""
        column = self.fields.get("date")
        cells = (row[column].strip() for row in self._table.rows.values()) if column else ()
        parts = [match.groups() for match in map(_YEAR_LAST.fullmatch, cells) if match]
        day_first = any(int(first) > 12 or mark == "." for first, mark, _, _ in parts)
        month_first = any(int(second) > 12 for _, _, second, _ in parts)

        def read(cell: str) -> str:
            if match := _YEAR_FIRST.fullmatch(cell):
                return datetime.date(*map(int, match.groups())).isoformat()
            if not (match := _YEAR_LAST.fullmatch(cell)):
                raise ValueError("give it as 2026-01-31")
            first, second, year = map(int, match.group(1, 3, 4))
            if day_first == month_first and first != second:
                raise ValueError(
                    "the column does not show whether days or months come first; give it as 2026-01-31"
                )
            return datetime.date(year, *((second, first) if day_first else (first, second))).isoformat()

        return read


def _eye(cell: str) -> str:
    if side := SIDES.get(cell.casefold().replace(".", "").removesuffix(" eye")):
        return side
    raise ValueError("give right or left, OD or OS, or R or L")


def _number_reader(least: float, most: float) -> Callable[[str], float | None]:
    def read(cell: str) -> float | None:
        if cell.casefold() in ("na", "n/a", "nan", "-"):
            return None
        if (
            re.fullmatch(r"[\d.,]+(e[-+]?\d+)?", cell, re.I)
            and least < (value := float(cell.replace(",", "."))) < most
        ):
            return value
        raise ValueError(f"give a number of millimetres, over {least} and under {most}")

    return read
