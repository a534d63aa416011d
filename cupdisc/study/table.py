"""`measurements.csv`: written from the records, and read back for the columns that its user adds."""

import io
import logging
import os
from collections.abc import Iterable, Sequence

from cupdisc.core.atomic import atomic_path
from cupdisc.core.errors import CupdiscError, DiskFullError
from cupdisc.core.fingerprint import digest, digest_of_parts, version_of
from cupdisc.io.folders import TABLE
from cupdisc.io.names import NameIndex
from cupdisc.io.tables import Table, cells_of, distinct_names, encode_header, encode_line, read_table
from cupdisc.study.records import Cells, Columns, PersonRecord, TableDigests, now
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import COLUMNS, SUBJECT_COLUMNS, Row

logger = logging.getLogger(__name__)


class TableView:
    """Keeps each row's line, so that writing the table again costs little."""

    def __init__(self, results: ResultFolder) -> None:
        self.results = results
        self.file = results.folder / TABLE
        self._lines: dict[str, tuple[int, bytes]] = {}
        self._ours: list[str] = []
        self._columns: list[str] = []
        self._version: str | None = None  # of the file as this last left it

    def write(self) -> bool:
        """Returns False where a spreadsheet holds the file open, as Windows lets it."""
        with self.results.lock("views"):
            try:
                while not self._try_to_write():
                    pass
            except PermissionError:
                if not self.file.exists():
                    raise
                return False
        return True

    def forget_lines(self) -> None:
        self._lines = {}

    def append(self, row: Row) -> bool:
        """Add a new row at once. Returns False where the table has to be written whole instead."""
        with self.results.lock("views"):
            if version_of(self.file) != self._version:
                return False
            size, self._version = self.file.stat().st_size, None
            try:
                with self.file.open("ab") as stream:
                    stream.write(self._line(row))
            except PermissionError:
                return False
            except OSError:
                os.truncate(self.file, size)
                raise
            self._version = version_of(self.file)
        return True

    def take_in(self) -> str:
        """Store what a person has added. Returns the file's digest."""
        results = self.results
        with results.lock("views"):
            version = version_of(self.file)
            with self.file.open("rb") if version else io.BytesIO() as stream:
                found = digest_of_parts(stream)
            with results.locked():
                if found == digest(b"") or found in results.table_digests:
                    return found
            content = self.file.read_bytes()
            # Or it may only have been appended to, by a run that was then killed.
            if version_of(self.file) == self._version or set(content.splitlines(True)) <= {
                part for line in self._all_lines() for part in line.splitlines(True)
            }:
                with results.locked():
                    results.add(TableDigests([digest(content)]))
                return digest(content)
            copy = results.keep(TABLE, content)
            try:
                strays = self._store_columns(read_table(copy))
            except DiskFullError:
                raise
            except CupdiscError as error:
                logger.warning("%s is written afresh. It is kept, but %s", self.file, error)
            else:
                logger.warning(
                    "%s was changed. Columns that you added stay in it, and the others are written afresh. "
                    "As you saved it, it is kept as %s",
                    self.file,
                    copy,
                )
                if strays:
                    logger.warning(
                        "Rows that name no photo, and are only there: %s", ", ".join(map(str, strays[:20]))
                    )
            with results.locked():
                results.add(TableDigests([digest(content)]))
            return digest(content)

    def _store_columns(self, table: Table) -> list[int]:
        results = self.results
        with results.locked():
            columns, given, strays = users_cells(
                table, results.named, list(our_titles(self.results).values())
            )
            rows = ((results.named[name], cells) for name, cells in given.items())
            changes: list[PersonRecord] = [Columns(now(), columns)] if columns != results.columns else []
            changes += [Cells(row.id, now(), cells) for row, cells in rows if cells != row.users_cells]
            results.add_persons_work(*changes)
        return strays

    def _try_to_write(self) -> bool:
        version, before, lines = version_of(self.file), self.take_in(), self._all_lines()
        with self.results.locked():
            if (after := digest_of_parts(lines)) not in self.results.table_digests or before != after:
                self.results.add(TableDigests([before, after]))
        if before != after:
            try:
                with atomic_path(self.file) as partial:
                    with partial.open("wb") as stream:
                        stream.writelines(lines)
                    if version_of(self.file) != version:
                        raise _SavedMeanwhile
            except _SavedMeanwhile:
                return False
            version = version_of(self.file)
        self._version = version
        return True

    def _all_lines(self) -> list[bytes]:
        with self.results.locked():
            rows, ours, columns = list(self.results.ordered()), our_titles(self.results), self.results.columns
        if (list(ours), columns) != (self._ours, self._columns):
            self._lines, self._ours, self._columns = {}, list(ours), columns
        return [encode_header(distinct_names([*ours.values(), *columns])), *map(self._line, rows)]

    def _line(self, row: Row) -> bytes:
        changed, line = self._lines.get(row.id, (-1, b""))
        if changed != row.changed:
            changed, own = row.changed, row.users_cells
            line = encode_line([*cells_of(self._ours, row.values()), *map(own.get, self._columns)])
            self._lines[row.id] = changed, line
        return line


class _SavedMeanwhile(Exception):
    pass


def our_titles(results: ResultFolder) -> dict[str, str]:
    """By column. A user's own `patient` or `date` keeps its title."""
    fields = results.remembered.fields
    taken = {column.casefold() for column in results.columns}
    read = [column for field, columns in SUBJECT_COLUMNS.items() if field in fields for column in columns]
    return {column: column for column in COLUMNS} | {
        column: f"{column}_as_read" if column in taken else column for column in read
    }


def users_cells(
    table: Table, names: Iterable[str], ours: Sequence[str]
) -> tuple[list[str], dict[str, dict[str, str]], list[int]]:
    """The columns that are not `ours`, their cells by photo, and the rows that name no photo."""
    key, known = table.find("file") or "", {table.find(name) for name in ours}
    columns = [column for column in table.columns if column not in known]
    index, given, strays = NameIndex(names), {}, []
    for number, cells in table.rows.items():
        if (name := index.find(cells[key])) and name not in given:
            given[name] = {column: cells[column] for column in columns if cells[column]}
        else:
            strays.append(number)
    return columns, given, strays
