"""Which photos are for training, validation and testing."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from cupdisc.io.photo_table import PhotoTable, Titles

SPLITS = ("train", "val", "test")


Item = TypeVar("Item")


class Splits:
    """A table with the columns `file` and `split`."""

    def __init__(self, file: PathLike, titles: Titles | None = None) -> None:
        self.file = Path(file)
        self._table = PhotoTable(self.file, "split", titles=titles)

    def choose(self, items: Sequence[Item], split: str, *, photo_of: Callable[[Item], Path]) -> list[Item]:
        """The items whose photo is in a split. There must be some."""
        photos = [photo_of(item) for item in items]
        given = self._table.values_for({os.path.realpath(photo): photo for photo in photos})
        splits = [given.get(os.path.realpath(photo), "").lower() for photo in photos]
        for photo, its_split in zip(photos, splits, strict=True):
            if its_split not in SPLITS:
                raise CupdiscError(f"{self.file} does not put {photo} in train, val or test")
        if not (
            chosen := [item for item, its_split in zip(items, splits, strict=True) if its_split == split]
        ):
            raise CupdiscError(f"{self.file} puts none of the photos in {split}")
        return chosen
