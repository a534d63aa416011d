"""A table's values for photos: diagnoses, splits and patients. The time is linear in rows and photos."""

import logging
import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import printable, some_of, stem_of
from cupdisc.io.names import loose_form
from cupdisc.io.tables import read_table

logger = logging.getLogger(__name__)

# The user's own titles, by the names under which the docs know the columns.
Titles = Mapping[str, str]


_KEYS = ("file", "name", "filename", "file name", "image", "image name", "photo")


class PhotoTable:
    """
    Args:
        columns: the names that the column of values may have, first its usual one. With none, rows count.

    Attributes:
        key: the column that names the photos.
        rows: the photo's cell and the value, by row number.
    """

    def __init__(self, file: Path, *columns: str, titles: Titles | None = None) -> None:
        self.file, self._what, titles = file, columns[0] if columns else "its row", titles or {}
        keys = [titles["file"], "file"] if "file" in titles else _KEYS  # a call may read two tables
        self.table = table = read_table(file, keys, hint="name the photos' column with --column file=TITLE")
        wanted = [titles[self._what]] if self._what in titles else columns
        self.key, column = table.find(*keys) or "", table.find(*wanted)
        if columns and not column:
            raise CupdiscError(
                f"{file} has no column {' or '.join(wanted)}, only {', '.join(table.columns)}; "
                f"name it with --column {self._what}=TITLE"
            )
        self.rows = {
            number: (row[self.key].strip(), row[column].strip() if column else "\n".join(row.values()))
            for number, row in table.rows.items()
        }
        self._said: set[str] = set()

    def values_for(self, photos: Mapping[str, Path]) -> dict[str, str]:
        """By name, for the photos that have one."""
        return {name: self.rows[number][1] for name, number in self.numbers_for(photos).items()}

    def numbers_for(self, photos: Mapping[str, Path], *, quiet: bool = False) -> dict[str, int]:
        """Each listed photo's row. Rows that name no file at all are reported."""
        index, found, strays = _Index(photos, self.file.parent), dict[str, tuple[int, int]](), []
        for number, (cell, value) in self.rows.items():
            if not value:
                continue
            looseness, names = index.find(cell)
            if len(names) > 1:
                raise CupdiscError(
                    f"row {number} of {self.file} names {cell}, which fits {some_of(names)}; give its path"
                )
            if not names and looseness:
                strays.append(f"{cell or 'none'} (row {number})")
            for name in names:
                its_looseness, its_number = found.setdefault(name, (looseness, number))
                if looseness == its_looseness and value.casefold() != self.rows[its_number][1].casefold():
                    raise CupdiscError(
                        f"{self.file} gives {cell} two values of {self._what}, in rows {its_number} and "
                        f"{number}; keep one"
                    )
                found[name] = min(found[name], (looseness, number))
        said = f"Rows of {self.file} that match none of the photos: {len(strays)}, namely {some_of(strays)}"
        if strays and not quiet and said not in self._said:
            self._said.add(said)
            logger.warning("%s", said)
        return {name: number for name, (_, number) in found.items()}


class _Index:
    """Each part is built when a cell first needs it."""

    def __init__(self, photos: Mapping[str, Path], folder: Path) -> None:
        self._photos, self._folder = photos, folder
        self._names = {printable(name): name for name in photos}
        self._endings: dict[int, dict[str, list[str]]] = {}

    def find(self, cell: str) -> tuple[int, Sequence[str]]:
        """How loosely a cell fits, and the photos that it does. 0 with none is the path of another file."""
        if name := self._names.get(cell) or self._names.get(cell.removeprefix("./")):
            return 0, [name]
        path = self._folder / cell.replace("\\", "/").replace("\0", "")
        if os.path.isfile(path):  # noqa: PTH113  # which, unlike a Path's, takes a name that is too long
            name = self._by_path.get(os.path.realpath(path))
            return 0, [name] if name else []
        parts = loose_form(cell).split("/")
        # A path from another machine starts with folders that are not here.
        is_absolute = not parts[0] or parts[0].endswith(":")
        for at in range(max(len(parts) - 1, 1) if is_absolute else 1):
            if names := self._by_ending(len(parts) - at).get("/".join(parts[at:])):
                return 1, names
        return 1, []

    @cached_property
    def _by_path(self) -> dict[str, str]:
        return {os.path.realpath(photo): name for name, photo in self._photos.items()}

    def _by_ending(self, depth: int) -> dict[str, list[str]]:
        if depth not in self._endings:
            names = self._endings[depth] = defaultdict(list)
            for name, photo in self._photos.items():
                ending = "/".join(photo.absolute().parts[-depth:])
                for form in {loose_form(ending), loose_form(stem_of(ending))}:
                    names[form].append(name)
        return self._endings[depth]
