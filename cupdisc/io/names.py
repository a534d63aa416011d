"""Finding the photo that a table's cell names, after a spreadsheet or a person has had their way with it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property


class NameIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self._names = set(names)

    def find(self, cell: str) -> str | None:
        """The name that a cell has, or else the only one that it fits."""
        for name in (cell, cell.removeprefix("./")):
            if name in self._names:
                return name
        fitting = self._by_loose_form.get(loose_form(cell), [])
        return fitting[0] if len(fitting) == 1 else None

    @cached_property
    def _by_loose_form(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self._names:
            names[loose_form(name)].append(name)
        return names


def loose_form(name: str) -> str:
    """Without case, Unicode form, the kind of slash, and the zeros around a name that is a number."""
    name = unicodedata.normalize("NFC", name).casefold().strip().replace("\\", "/").removeprefix("./").strip()
    return re.sub(r"^0*(\d+?)(?:[.,]0+)?$", r"\1", name)
