"""The output folder's masks and table, as the command line and the bundles both write them."""

import errno
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

from cupdisc.analysis.measurements import Measurements
from cupdisc.core.atomic import atomic_append, atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import fingerprint
from cupdisc.core.paths import PathLike, distinct_stems
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.folders import MASKS, PREVIEWS, REPORT, TABLE, is_results_folder
from cupdisc.io.masks import encode_mask, encode_nifti_mask
from cupdisc.io.tables import encode_row, write_table
from cupdisc.study.journal import Entry, Journal

MEASUREMENTS = [field.name for field in fields(Measurements)]
COLUMNS = ["file", "status", "reason", "mask", *MEASUREMENTS, "nifti_mask"]
JOURNAL = ".finished.jsonl"


class ResultFolder:
    """An output folder for `photos`. Earlier results in it are kept where they still hold, or replaced.

    Args:
        run: a fingerprint of the model and the options. With None, no earlier result is kept.

    Attributes:
        pending: the photos that are still to be done.
    """

    def __init__(self, folder: PathLike, photos: Mapping[str, Path], run: str | None = None) -> None:
        self.folder = Path(folder)
        in_the_way = [name for name in (TABLE, MASKS, REPORT, PREVIEWS) if (self.folder / name).exists()]
        if in_the_way and not is_results_folder(self.folder):
            raise CupdiscError(
                f"{self.folder / in_the_way[0]} was not written by cupdisc and could be overwritten; "
                "choose another output folder"
            )
        self._stems = distinct_stems(list(photos))
        code = fingerprint(sorted(Path(__file__).parents[1].rglob("*.py")), run)
        self._keys = {name: fingerprint([Path(photos[name])], self._stems[name], code) for name in photos}
        with self.writing():
            self._journal = Journal(
                self.folder / JOURNAL, keep=lambda entry: bool(run) and self._holds(entry)
            )
            # It would describe results that are being replaced.
            (self.folder / REPORT).unlink(missing_ok=True)
            self.write_table()
        self.pending = {name: photo for name, photo in photos.items() if name not in self._journal}

    def file_for(self, name: str, subfolder: str, suffix: str) -> str:
        """Where a photo's mask or preview goes, relative to the folder."""
        return f"{subfolder}/{self._stems[name]}{suffix}"

    def save(self, name: str, outcome: Outcome) -> dict[str, Any]:
        """Write a photo's mask and return its row. Threads may call this at the same time."""
        row = {"file": name, "status": outcome.status, "reason": outcome.reason}
        png, nifti = (self.file_for(name, MASKS, suffix) for suffix in (".png", ".nii.gz"))
        if not isinstance(outcome, Segmentation):
            for mask in (png, nifti):
                (self.folder / mask).unlink(missing_ok=True)
            return row
        row |= {"mask": png, **vars(outcome.measurements)}
        atomic_write(self.folder / png, encode_mask(outcome.mask))
        if grid := outcome.context.header.voxel_grid:
            atomic_write(self.folder / nifti, encode_nifti_mask(outcome.mask, grid))
            row["nifti_mask"] = nifti
        return row

    def add(self, row: dict[str, Any], card: dict[str, Any] | None = None) -> None:
        """Count a saved photo as finished. Its row reaches the table at once."""
        self._journal.add({"key": self._keys[row["file"]], "row": row, "card": card or {}})
        atomic_append(self.folder / TABLE, encode_row(COLUMNS, row))

    def entries(self) -> Iterator[Entry]:
        return self._journal.entries(self._keys)

    def write_table(self) -> None:
        """Write the finished rows, in the photos' order."""
        write_table(self.folder / TABLE, COLUMNS, (entry["row"] for entry in self.entries()))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Explain a full disk."""
        try:
            yield
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise CupdiscError(
                f"the disk that holds {self.folder} is full ({error.strerror}). Finished photos are kept: "
                "free some space, and the same command goes on from there"
            ) from None

    def _holds(self, entry: Entry) -> bool:
        """A failed photo is tried again, since its file may only have been out of reach."""
        row = entry["row"]
        files = filter(None, [row.get("mask"), row.get("nifti_mask"), entry["card"].get("preview")])
        unchanged = entry["key"] == self._keys.get(row["file"])
        return (
            unchanged and row["status"] != "failed" and all((self.folder / file).is_file() for file in files)
        )


def status_summary(statuses: Iterable[object]) -> str:
    counts = Counter(statuses)
    total = counts.total()
    photos = f"{total} photo{'' if total == 1 else 's'}"
    return f"{photos}: {counts['ok']} ok, {counts['review']} to review, {counts['failed']} failed"
