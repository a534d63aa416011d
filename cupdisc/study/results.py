"""A results folder's records, which several programs on several machines may use at once.

They are two plain logs behind a file lock, since a database file is not safe on a shared disk.
"""

import errno
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, starmap
from pathlib import Path
from threading import RLock
from typing import Any, Literal

from filelock import FileLock
from msgspec.structs import replace

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError, DiskFullError
from cupdisc.core.fingerprint import digest
from cupdisc.core.paths import stem_of
from cupdisc.io.folders import KEPT, RECORDS
from cupdisc.study.drawing_file import DrawingFile
from cupdisc.study.log import Log
from cupdisc.study.records import (
    Audit,
    Cells,
    Columns,
    Files,
    ModelPlace,
    ModelRecord,
    PersonRecord,
    Remembered,
    Result,
    Review,
    Source,
    Suggested,
    TableDigests,
    Written,
)
from cupdisc.study.row import Row

FORMAT_VERSION = 2  # 1 is that of 0.6.0, which had no records

_POLL_SECONDS = 0.002
_OF_A_ROW = frozenset({Source, Result, Files, Cells, Review})


class ResultFolder:
    """Read and change the rows inside `locked`. Threads may share one.

    Attributes:
        rows: by id.
        columns: the user's own.
        models: the place of each model that has run here, by its name.
        changes: how many times a row has changed, as in `Row.changed`.
        loaded_at: that count when the rows were last read afresh, as after a removal.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.model_log: Log[ModelRecord] = Log(folder / RECORDS / "photos.jsonl", ModelRecord)
        self.person_log: Log[PersonRecord] = Log(folder / RECORDS / "reviews.jsonl", PersonRecord)
        self._locks = {
            name: (RLock(), FileLock(folder / RECORDS / f"{name}.lock")) for name in ("records", "views")
        }
        self._depth = self.changes = 0
        self._ordered: list[Row] | None = None
        self._drawings: DrawingFile | None = None
        self._forget()

    @contextmanager
    def lock(self, name: Literal["records", "views"]) -> Iterator[None]:
        """The views have a lock of their own, so that no save waits for a large table. Take it first."""
        among_threads, among_programs = self._locks[name]
        with (
            explaining_a_full_disk(self.folder),
            among_threads,
            among_programs.acquire(poll_interval=_POLL_SECONDS),
        ):
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep all others out, having read what they have added."""
        with self.lock("records"):
            if not self._depth:
                self.catch_up()
            self._depth += 1
            try:
                yield
            finally:
                self._depth -= 1

    @property
    def drawings(self) -> DrawingFile:
        assert self._drawings, "the records have not been read"
        return self._drawings

    def catch_up(self) -> None:
        if self.model_log.was_rewritten() or self.person_log.was_rewritten():
            self._forget()
        records = self.model_log.read_new()
        if self._drawings is None:
            self._drawings = DrawingFile(self.folder / RECORDS, self.model_log.version)
        self._apply(records)
        self._apply(self.person_log.read_new())

    def add(self, *records: ModelRecord, durable: bool = False) -> None:
        stored = [_stored(record, self.drawings) for record in records]
        if durable:
            self.drawings.sync()
        self.model_log.append(stored, durable=durable)
        self._apply(stored)

    def add_persons_work(self, *records: PersonRecord) -> None:
        """When this returns, the work is on the disk, and so are the rows that it belongs to."""
        self.add(durable=True)
        self.person_log.append(records, durable=True)
        self._apply(records)

    def remember(self, **options: Any) -> None:
        if (remembered := replace(self.remembered, **options)) != self.remembered:
            self.add(remembered)

    def ordered(self) -> list[Row]:
        """By name, a folder at a time."""
        if self._ordered is None:
            self._ordered = sorted(self.named.values(), key=lambda row: row.source.file.replace("/", "\0"))
        return self._ordered

    def file_for(self, row_id: str, subfolder: str, suffix: str) -> Path:
        if {"", ".."} & set(row_id.replace("\\", "/").split("/")) or os.path.splitdrive(row_id)[0]:
            raise CupdiscError(f"the records in {self.folder} name a file outside it: {row_id}")
        return self.folder / f"{subfolder}/{row_id}{suffix}"

    def keep(self, name: str, content: bytes, *, durable: bool = True) -> Path:
        """Put a copy of a person's file where nothing overwrites it."""
        stem = stem_of(name)
        copy = self.folder / KEPT / f"{stem}.{digest(content)[:8]}{name.removeprefix(stem)}"
        atomic_write(copy, content, durable=durable)
        return copy

    def compact(self, *, without: Collection[str] = ()) -> None:
        """Drop the model's work that has been replaced, and all of it for the ids `without`."""
        rows = (row for row in self.rows.values() if row.id not in without)
        of_rows = (
            record for row in rows for record in (row.source, row.whole_result(), row.files) if record.id
        )
        suggested = Suggested(tuple(row_id for row_id in self.suggested if row_id not in without))
        of_study: list[ModelRecord] = [TableDigests(self.table_digests), self.remembered, suggested]
        of_study += starmap(Written, self.written.items())
        self.replace_models_work(chain(of_study, starmap(ModelPlace, self.models.items()), of_rows))

    def replace_models_work(self, records: Iterable[ModelRecord]) -> None:
        """All at once. Hold both locks, since those who write the views read the drawings."""

        def for_version(version: str) -> Iterator[ModelRecord]:
            drawings = DrawingFile(self.folder / RECORDS, version)
            yield from (_stored(record, drawings) for record in records)
            drawings.sync()

        self.model_log.rewrite(for_version)
        self.catch_up()
        for file in set(self.folder.glob(f"{RECORDS}/drawings-*.jsonl")) - {self.drawings.file}:
            with suppress(PermissionError):  # on Windows, while another program reads it; the next time, then
                file.unlink()

    def _forget(self) -> None:
        self.model_log.rewind()
        self.person_log.rewind()
        self.rows: dict[str, Row] = {}
        self.named: dict[str, Row] = {}
        self.placed: dict[str, Row] = {}
        self.folded_ids: set[str] = set()
        self.columns: list[str] = []
        self.models: dict[str, str] = {}
        self.table_digests: list[str] = []
        self.remembered = Remembered()
        self.written: dict[str, tuple[str, ...]] = {}
        self.audited: list[str] = []
        self.suggested: tuple[str, ...] = ()
        self._ordered = self._drawings = None
        self.loaded_at = self.changes = self.changes + 1

    def _apply(self, records: Iterable[Any]) -> None:
        """The commonest kinds come first, and are told by type alone: this runs 300,000 times on opening."""
        rows, drawings = self.rows, self.drawings
        for record in records:
            if (kind := type(record)) not in _OF_A_ROW:
                self._apply_to_study(record)
                continue
            if (row := rows.get(record.id)) is None:
                row = rows[record.id] = Row(record.id, drawings)
                self.folded_ids.add(record.id.casefold())
            if kind is Files:
                row.files = record
            elif kind is Result:
                row.result = record
            elif kind is Source:
                self._index(row, record)
            elif kind is Cells:
                row.users_cells = record.cells
            else:
                row.history += (record,)
                row.review = row.review if record.aside else record
            row.changed = self.changes = self.changes + 1

    def _apply_to_study(
        self, record: TableDigests | ModelPlace | Remembered | Written | Suggested | Columns | Audit
    ) -> None:
        if isinstance(record, TableDigests):
            self.table_digests = record.digests
        elif isinstance(record, ModelPlace):
            self.models[record.model] = record.place
        elif isinstance(record, Remembered):
            self.remembered = record
        elif isinstance(record, Written):
            self.written[record.name] = record.digests
        elif isinstance(record, Audit):
            self.audited = record.contents
        elif isinstance(record, Suggested):
            self.suggested = record.ids
        else:
            self.columns = record.names

    def _index(self, row: Row, source: Source) -> None:
        old, row.source = row.source, source
        if old.id:
            for index, key in ((self.named, old.file), (self.placed, old.place)):
                if index.get(key) is row:
                    del index[key]
        self.named[source.file] = row
        if source.place:
            self.placed[source.place] = row
        if old.file != source.file:
            self._ordered = None


def _stored(record: ModelRecord, drawings: DrawingFile) -> ModelRecord:
    if isinstance(record, Result) and record.drawing and not record.drawing.stored_at:
        return replace(record, drawing=drawings.put(record.drawing))
    return record


@contextmanager
def explaining_a_full_disk(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DiskFullError(
            f"the disk that holds {folder} is full ({error.strerror}). What was saved is kept: "
            "free some space, and the same command goes on from there"
        ) from None
