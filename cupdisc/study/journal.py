"""The record of a batch's finished photos, from which it goes on after an interruption."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypedDict

from cupdisc.core.atomic import atomic_append, atomic_write


class Entry(TypedDict):
    """
    Attributes:
        key: a fingerprint of the photo and of all else that decides its result.
        row: its row of the table.
        card: what the report shows of it besides.
    """

    key: str
    row: dict[str, Any]
    card: dict[str, Any]


class Journal:
    """A line of JSON for each photo. Only the lines' places are held in memory."""

    def __init__(self, file: Path, *, keep: Callable[[Entry], bool]) -> None:
        """Start from those entries of an earlier run that `keep` accepts."""
        self.file = file
        self._places: dict[str, int] = {}
        atomic_write(file, self._kept_lines(keep))

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __len__(self) -> int:
        return len(self._places)

    def add(self, entry: Entry) -> None:
        self._places[entry["row"]["file"]] = atomic_append(self.file, json.dumps(entry).encode() + b"\n")

    def entries(self, names: Iterable[str]) -> Iterator[Entry]:
        """Those of the names that are finished, in their order."""
        with self.file.open("rb") as lines:
            for name in filter(self.__contains__, names):
                lines.seek(self._places[name])
                yield json.loads(lines.readline())

    def _kept_lines(self, keep: Callable[[Entry], bool]) -> Iterator[bytes]:
        if not self.file.exists():
            return
        place = 0
        with self.file.open("rb") as lines:
            for line in lines:
                try:
                    entry = json.loads(line)
                except ValueError:  # cut off by a loss of power
                    continue
                if line.endswith(b"\n") and keep(entry):
                    self._places[entry["row"]["file"]] = place
                    place += len(line)
                    yield line
