"""The output folder's masks and table, as the command line and the bundles both write them."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import asdict, fields
from pathlib import Path, PurePosixPath

from PIL import Image

from cupdisc.errors import CupdiscError
from cupdisc.files import MASKS, PREVIEWS, REPORT, TABLE, PathLike, holds_results
from cupdisc.measurements import Measurements
from cupdisc.picture import CUP_COLOUR, DISC_COLOUR
from cupdisc.segmentation import Outcome, Segmentation
from cupdisc.tables import Row, write_table

COLUMNS = ["file", "status", "reason", "mask", *(field.name for field in fields(Measurements))]


class ResultFolder:
    """An output folder for the photos called `names`. It may hold earlier results, which are replaced."""

    def __init__(self, folder: PathLike, names: Iterable[str]) -> None:
        self.folder = Path(folder)
        self._stems = _distinct_stems(list(names))
        in_the_way = [name for name in (TABLE, MASKS, REPORT, PREVIEWS) if (self.folder / name).exists()]
        if in_the_way and not holds_results(self.folder):
            raise CupdiscError(
                f"{self.folder / in_the_way[0]} was not written by cupdisc and could be overwritten; "
                "choose another output folder"
            )
        self.folder.mkdir(parents=True, exist_ok=True)

    def table(self) -> AbstractContextManager[Callable[[Row], None]]:
        (self.folder / REPORT).unlink(
            missing_ok=True
        )  # it would describe the results that are being replaced
        return write_table(self.folder / TABLE, COLUMNS)

    def file_for(self, name: str, subfolder: str, suffix: str) -> str:
        """Where a photo's mask or preview goes, relative to the folder."""
        return f"{subfolder}/{self._stems[name]}{suffix}"

    def save(self, name: str, outcome: Outcome) -> Row:
        """Write a photo's mask and return its row. Threads may call this at the same time."""
        row = {"file": name, "status": outcome.status, "reason": outcome.reason}
        mask = self.file_for(name, MASKS, ".png")
        if not isinstance(outcome, Segmentation):
            (self.folder / mask).unlink(missing_ok=True)
            return row
        _write_mask(outcome, self.folder / mask)
        return {**row, "mask": mask, **asdict(outcome.measurements)}


def describe(statuses: Iterable[object]) -> str:
    counts = Counter(statuses)
    total = counts.total()
    photos = f"{total} photo{'' if total == 1 else 's'}"
    return f"{photos}: {counts['ok']} ok, {counts['review']} to review, {counts['failed']} failed"


def _write_mask(segmentation: Segmentation, file: Path) -> None:
    image = Image.fromarray(segmentation.mask)
    image.putpalette([0, 0, 0, *DISC_COLOUR, *CUP_COLOUR])
    file.parent.mkdir(parents=True, exist_ok=True)
    image.save(file, compress_type=zlib.Z_RLE)


def _distinct_stems(names: list[str]) -> dict[str, str]:
    """Each name without its extension, or with it where two would clash, even on a disk that ignores case."""
    short = {name: PurePosixPath(name).with_suffix("").as_posix() for name in names}
    uses = Counter(stem.casefold() for stem in short.values())
    stems, taken = {}, set()
    for name in names:
        stem = short[name] if uses[short[name].casefold()] == 1 else name
        while stem.casefold() in taken:
            stem += "_"
        stems[name] = stem
        taken.add(stem.casefold())
    return stems
