"""A file of records that grows at its end. All who use it must hold the folder's lock."""

import os
import uuid
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from cupdisc.core.atomic import atomic_write
from cupdisc.core.fingerprint import digest

Item = TypeVar("Item")

_ENCODER = msgspec.json.Encoder()


class Log(Generic[Item]):
    """Its first line is new each time that the file is rewritten, which tells readers to start again.

    Attributes:
        length: how many records have been read.
    """

    def __init__(self, file: Path, kinds: Any) -> None:
        self.file = file
        self._decoder = msgspec.json.Decoder(kinds)
        self.rewind()

    def rewind(self) -> None:
        self._first_line, self._end, self.length = b"", 0, 0

    @property
    def version(self) -> str:
        return digest(self._first_line)

    @property
    def state(self) -> tuple[str, int]:
        """Changes with each record that is read or added."""
        return self.version, self._end

    def was_rewritten(self) -> bool:
        with self.file.open("rb") as stream:
            return self._first_line not in (b"", stream.readline())

    def read_new(self) -> list[Item]:
        with self.file.open("rb") as stream:
            if not self._end:
                self._first_line = stream.readline()
                self._end = stream.tell()
            stream.seek(self._end)
            content = stream.read()
        whole = content.rfind(b"\n") + 1  # what follows was cut off by a kill, and never counted as saved
        self._end += whole
        try:
            records = self._decoder.decode_lines(memoryview(content)[:whole])
        except ValueError:
            records = list(filter(None, map(self._decode, content[:whole].splitlines())))
        self.length += len(records)
        return records

    def append(self, records: Sequence[Item], *, durable: bool) -> None:
        """Add all of the records or, on an error, none. Those of others must have been read first."""
        content = _ENCODER.encode_lines(records)
        try:
            with self.file.open("r+b") as stream:
                if stream.seek(0, os.SEEK_END) > self._end:
                    stream.truncate(stream.seek(self._end))
                stream.write(content)
                if durable:
                    stream.flush()
                    os.fsync(stream.fileno())
        except OSError:
            os.truncate(self.file, self._end)
            raise
        self._end += len(content)
        self.length += len(records)

    def rewrite(self, records_for: Callable[[str], Iterable[Item]]) -> None:
        """`records_for` gets the new file's `version`."""
        first_line = _new_first_line()
        lines = (_ENCODER.encode_lines([record]) for record in records_for(digest(first_line)))
        atomic_write(self.file, chain([first_line], lines), durable=True)

    def drop(self, unwanted: Callable[[Item], bool]) -> None:
        """A line that is damaged stays, since a person might still make something of it."""
        _, *lines, _ = self.file.read_bytes().split(b"\n")
        kept = (line + b"\n" for line in lines if not ((record := self._decode(line)) and unwanted(record)))
        atomic_write(self.file, chain([_new_first_line()], kept), durable=True)

    def _decode(self, line: bytes) -> Item | None:
        try:
            return self._decoder.decode(line)
        except ValueError:  # as a power cut can leave it
            return None


def _new_first_line() -> bytes:
    return b'{"log":"%s"}\n' % uuid.uuid4().hex.encode()
