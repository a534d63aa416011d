"""CSV files that spreadsheets and programs both read right."""

import codecs
import csv
import io
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError

Row = Mapping[str, object]


def read_column(file: Path, *names: str, keys: Sequence[str] = ("file",)) -> dict[str, str]:
    """The values of the first of the columns `names` that a table has, by those of the first of `keys`."""
    try:
        with file.open(newline="", encoding="utf-8-sig") as lines:
            header, *rows = [[cell.strip() for cell in row] for row in csv.reader(lines)] or [[]]
    except (OSError, UnicodeDecodeError, csv.Error) as error:
        raise CupdiscError(f"{file} cannot be read as a CSV file in UTF-8: {error}") from None
    header = [title.lower() for title in header]
    key, column = (next((name for name in each if name in header), None) for each in (keys, names))
    if not key or not column:
        raise CupdiscError(f"{file} must start with the comma-separated columns {keys[0]} and {names[0]}")
    values: dict[str, str] = {}
    for row in filter(any, rows):
        cells = dict(zip(header, row, strict=False))
        name, value = cells.get(key, ""), cells.get(column, "")
        if values.setdefault(name, value) != value:
            raise CupdiscError(f"{file} gives {name} two values of {column}")
    return values


def write_table(file: Path, columns: Sequence[str], rows: Iterable[Row]) -> None:
    atomic_write(file, encode_table(columns, rows))


def encode_table(columns: Sequence[str], rows: Iterable[Row]) -> Iterator[bytes]:
    # Excel needs the byte order mark to take the file for UTF-8.
    yield codecs.BOM_UTF8 + encode_row(columns, dict(zip(columns, columns, strict=True)))
    yield from (encode_row(columns, row) for row in rows)


def encode_row(columns: Sequence[str], row: Row) -> bytes:
    line = io.StringIO()
    csv.DictWriter(line, columns).writerow({column: _cell(value) for column, value in row.items()})
    return line.getvalue().encode(errors="backslashreplace")


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(value, 4)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        # Only a file's name can start so. This is the same path, and no spreadsheet takes it for a formula.
        return f"./{value}"
    return value
