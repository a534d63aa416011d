"""Tables as spreadsheets save them, and CSV files that spreadsheets and programs both read right."""

import codecs
import csv
import io
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError

# What spreadsheets write. With more candidates, a few accented letters are often taken for others.
_ENCODINGS = (
    "utf-8",
    "utf-8-sig",
    "utf-16",
    "utf-16-le",
    "utf-16-be",
    "cp1252",
    "cp1251",
    "gb18030",
    "cp932",
    "cp949",
)
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 30
_MOST_BYTES = 500_000_000  # once unpacked
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_FORMULA_STARTS = ("=", "+", "-", "@")


@dataclass(frozen=True)
class Table:
    """Text cells by column, in rows that are numbered as a spreadsheet shows them."""

    file: Path
    columns: list[str]
    rows: dict[int, dict[str, str]]

    def find(self, *names: str) -> str | None:
        """The first of some columns that the table has, in any case."""
        folded = {column.casefold(): column for column in reversed(self.columns)}
        found = (name if name in self.columns else folded.get(name.casefold()) for name in names)
        return next(filter(None, found), None)


def read_table(file: Path, keys: Sequence[str] = ("file",), *, hint: str = "") -> Table:
    """A CSV file or a workbook. Its header is the first row that has one of the columns `keys`."""
    wanted = {key.casefold() for key in keys}
    try:
        _check_size(file)
        for grid in _grids(file.read_bytes()):
            rows = enumerate(grid, 1)
            if header := _header(rows, wanted):
                return _table(file, header, {number: row for number, row in rows if "".join(row).strip()})
    except (OSError, UnicodeError, csv.Error, BadZipFile, KeyError, SyntaxError, zlib.error) as error:
        raise CupdiscError(
            f"{file} cannot be read as a table: {error}. Save it as CSV in UTF-8, or as .xlsx"
        ) from None
    raise CupdiscError(
        f"{file} has no column {' or '.join(keys[:2])}; {hint or 'its first row must name the columns'}"
    )


def _check_size(file: Path) -> None:
    size = file.stat().st_size
    if is_zipfile(file):
        with ZipFile(file) as archive:
            size = sum(entry.file_size for entry in archive.infolist())
    if size > _MOST_BYTES:
        raise CupdiscError(
            f"{file} holds more than {_MOST_BYTES // 10**6} MB, which is the limit for a table"
        )
    with file.open("rb") as stream:
        if stream.read(len(_OLD_WORKBOOK)) == _OLD_WORKBOOK:
            raise BadZipFile("it is an .xls workbook, or has a password")


def _grids(content: bytes) -> Iterator[Iterable[list[str]]]:
    """Each sheet of a workbook, or a text as each delimiter divides it."""
    if is_zipfile(io.BytesIO(content)):
        import openpyxl  # slow to import, as is chardet

        for sheet in openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True):
            sheet.reset_dimensions()  # which some programs state wrongly
            yield (["" if cell is None else str(cell) for cell in row] for row in sheet.values)
    else:
        import chardet

        # Lines of plain ASCII say nothing, and would drown the few accented letters.
        telling = b"".join(line for line in content.splitlines(True) if b"\0" in line or not line.isascii())
        found = chardet.detect(telling or content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)
        text = content.decode(found["encoding"] or "utf-8")
        for delimiter in _DELIMITERS:
            yield csv.reader(
                io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
            )


def _header(rows: Iterator[tuple[int, list[str]]], wanted: set[str]) -> list[str] | None:
    with suppress(csv.Error):  # as another delimiter than the file's own gives
        for _, row in islice(rows, _MOST_TITLE_ROWS):
            if wanted & {cell.strip().casefold() for cell in row}:
                return row
    return None


def _table(file: Path, header: list[str], rows: dict[int, list[str]]) -> Table:
    titles = [title.strip() for title in header]
    titles += [""] * (max(map(len, rows.values()), default=0) - len(titles))
    used = [
        at
        for at, title in enumerate(titles)
        if title or any("".join(row[at : at + 1]).strip() for row in rows.values())
    ]
    columns = distinct_names(titles[at] or f"column {at + 1}" for at in used)
    cells = {
        number: {column: row[at] if at < len(row) else "" for at, column in zip(used, columns, strict=True)}
        for number, row in rows.items()
    }
    return Table(file, columns, cells)


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that comes again gets a number."""
    distinct: list[str] = []
    for name in names:
        options = (name if number == 1 else f"{name} ({number})" for number in count(1))
        distinct.append(next(option for option in options if option not in distinct))
    return distinct


def write_table(file: Path, columns: Sequence[str], rows: Iterable[Mapping[str, object]]) -> None:
    atomic_write(file, [encode_header(columns), *(encode_line(cells_of(columns, row)) for row in rows)])


def encode_header(columns: Sequence[str]) -> bytes:
    return codecs.BOM_UTF8 + encode_line(columns)  # Excel needs that mark to take the file for UTF-8


def encode_line(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode(errors="backslashreplace")


def cells_of(columns: Sequence[str], row: Mapping[str, object]) -> list[object]:
    """Numbers are rounded, and no text is left for a spreadsheet to take for a formula."""

    cells = list(map(row.get, columns))
    for at, value in enumerate(cells):
        if isinstance(value, float):
            cells[at] = rounded(value)
        elif isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
            cells[at] = f"./{value}" if columns[at] == "file" else f"'{value}"  # the former is the same path
    return cells


def rounded(value: object) -> object:
    """A number as tables and pages hold it."""
    if isinstance(value, float):
        return None if math.isnan(value) else round(float(value), 4)
    return value
