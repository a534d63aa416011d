"""A table's values for photos: diagnoses, splits and patients. The time is linear in rows and photos."""

import logging
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import printable, some_of, stem_of
from cupdisc.io.names import loose_form
from cupdisc.io.tables import read_table

logger = logging.getLogger(__name__)

# The user's own titles, by the names under which the docs know the columns.
Titles = Mapping[str, str]


class PhotoTable:
    """
    Args:
        columns: the names that the column of values may have, first its usual one.

    Attributes:
        rows: the photo's cell and the value, by row number.
    """

    def __init__(self, file: Path, *columns: str, titles: Titles | None = None) -> None:
        self.file, self.column, titles = file, columns[0], titles or {}
        keys = (
            [titles["file"], "file"] if "file" in titles else ["file", "name"]
        )  # a call may read two tables
        wanted = [titles[self.column]] if self.column in titles else columns
        table = read_table(file, keys, hint="name it with --column file=TITLE")
        if not (key := table.find(*keys)) or not (column := table.find(*wanted)):
            raise CupdiscError(
                f"{file} has no column {' or '.join(wanted)}, only {', '.join(table.columns)}; "
                f"name it with --column {self.column}=TITLE"
            )
        self.rows = {number: (row[key].strip(), row[column].strip()) for number, row in table.rows.items()}
        self._said: set[str] = set()

    def values_for(self, photos: Mapping[str, Path]) -> dict[str, str]:
        """By name, for the photos that have one. Rows that name no file at all are reported."""
        index, found, strays = _Index(photos, self.file.parent), dict[str, tuple[int, int, str]](), []
        for number, (cell, value) in self.rows.items():
            if not value:
                continue
            closeness, names = index.find(cell)
            if len(names) > 1:
                raise CupdiscError(
                    f"row {number} of {self.file} names {cell}, which fits {some_of(names)}; give its path"
                )
            if not names and closeness:
                strays.append(f"{cell or 'none'} (row {number})")
            for name in names:
                its_closeness, its_number, its_value = found.setdefault(name, (closeness, number, value))
                if closeness == its_closeness and value.casefold() != its_value.casefold():
                    raise CupdiscError(
                        f"{self.file} gives {cell} two values of {self.column}, in rows {its_number} and "
                        f"{number}; keep one"
                    )
                found[name] = min(found[name], (closeness, number, value))
        said = f"Rows of {self.file} that match none of the photos: {len(strays)}, namely {some_of(strays)}"
        if strays and said not in self._said:
            self._said.add(said)
            logger.warning("%s", said)
        return {name: value for name, (_, _, value) in found.items()}


class _Index:
    def __init__(self, photos: Mapping[str, Path], folder: Path) -> None:
        self._names, self._folder = {printable(name): name for name in photos}, folder
        self._by_path: dict[str, list[str]] = defaultdict(list)
        self._by_ending: dict[str, list[str]] = defaultdict(list)
        for name, photo in photos.items():
            self._by_path[os.path.realpath(photo)].append(name)
            parts = photo.absolute().parts
            for at in range(1, len(parts)):
                ending = "/".join(parts[at:])
                for form in {loose_form(ending), loose_form(stem_of(ending))}:
                    self._by_ending[form].append(name)

    def find(self, cell: str) -> tuple[int, Sequence[str]]:
        """How loosely a cell fits, and the photos that it does. 0 with none is the path of another file."""
        if name := self._names.get(cell) or self._names.get(cell.removeprefix("./")):
            return 0, [name]
        path = self._folder / cell.replace("\\", "/").replace("\0", "")
        if (names := self._by_path.get(os.path.realpath(path))) or os.path.isfile(path):  # noqa: PTH113
            return 0, (names or [])[:1]
        parts = loose_form(cell).split("/")
        # A path from another machine starts with folders that are not here.
        is_absolute = not parts[0] or parts[0].endswith(":")
        endings = ("/".join(parts[at:]) for at in range(max(len(parts) - 1, 1) if is_absolute else 1))
        return 1, next(filter(None, map(self._by_ending.get, endings)), [])
