"""CSV files that spreadsheets and programs both read right."""

import csv
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from cupdisc.errors import CupdiscError

Row = Mapping[str, object]


def read_column(file: Path, column: str) -> dict[str, str]:
    """A column's values by those of the column `file`, without the spaces around either."""
    try:
        with file.open(newline="", encoding="utf-8-sig") as lines:
            rows = [row for row in csv.DictReader(lines, restval="") if any(row.values())]
        return {row["file"].strip(): row[column].strip() for row in rows}
    except (OSError, UnicodeDecodeError) as error:
        raise CupdiscError(f"{file} cannot be read: {error}") from None
    except KeyError:
        raise CupdiscError(f"{file} must start with the comma-separated columns file and {column}") from None


@contextmanager
def write_table(file: Path, columns: Sequence[str]) -> Iterator[Callable[[Row], None]]:
    """Gives a function that adds a row, which reaches the file at once."""
    # Excel needs the byte order mark to take the file for UTF-8.
    with file.open("w", buffering=1, newline="", encoding="utf-8-sig", errors="backslashreplace") as lines:
        writer = csv.DictWriter(lines, columns)
        writer.writeheader()
        yield lambda row: writer.writerow({column: _cell(value) for column, value in row.items()})


def _cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else round(value, 4)
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        # Only a file's name can start so. This is the same path, and no spreadsheet takes it for a formula.
        return f"./{value}"
    return value
