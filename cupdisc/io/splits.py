"""Which photos are for training, validation and testing."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from cupdisc.io.tables import read_column

SPLITS = ("train", "val", "test")


Item = TypeVar("Item")


class Splits:
    """A CSV file with the columns `file`, relative to the CSV's own folder, and `split`."""

    def __init__(self, file: PathLike) -> None:
        self.file = Path(file)
        splits = read_column(self.file, "split")
        self._splits = {(self.file.parent / name).resolve(): split for name, split in splits.items()}

    def choose(self, items: Sequence[Item], split: str, *, photo_of: Callable[[Item], Path]) -> list[Item]:
        """The items whose photo is in a split. There must be some."""
        chosen = [item for item in items if self._split_of(photo_of(item)) == split]
        if not chosen:
            raise CupdiscError(f"{self.file} puts none of the photos in {split}")
        return chosen

    def _split_of(self, photo: Path) -> str:
        split = self._splits.get(photo.resolve(), "").lower()
        if split not in SPLITS:
            raise CupdiscError(f"{self.file} does not put {photo} in train, val or test")
        return split
