"""The large parts of the model's drawings. They lie apart, so that opening a study reads none of them."""

import os
from pathlib import Path

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from cupdisc.study.records import Drawing

_BLOCK = 2**16  # bytes that are read at once, since rows are mostly needed in their order
_PARTS = msgspec.json.Decoder(tuple[Raw, Raw, Raw])
_NOTHING = Drawing("")


class DrawingFile:
    """It grows at its end, and belongs to one version of the log. Add to it only under the folder's lock."""

    def __init__(self, records: Path, log_version: str) -> None:
        self.file = records / f"drawings-{log_version}.jsonl"
        self._block = 0, b""

    def put(self, drawing: Drawing) -> Drawing:
        """Returns the drawing without those parts."""
        line = msgspec.json.encode([drawing.label, drawing.polygons, drawing.measurements]) + b"\n"
        with self.file.open("ab") as stream:
            start = stream.tell()
            stream.write(line)
        self._block = start, line
        blank = {name: getattr(_NOTHING, name) for name in ("label", "polygons", "measurements")}
        return replace(drawing, stored_at=(start, len(line)), **blank)

    def whole(self, drawing: Drawing) -> Drawing | None:
        """None where a power cut has taken them."""
        if not drawing.stored_at:
            return drawing
        (start, length), (block_start, block) = drawing.stored_at, self._block
        try:
            if not block_start <= start <= block_start + len(block) - length:
                with self.file.open("rb") as stream:
                    block_start, block = self._block = stream.seek(start), stream.read(max(length, _BLOCK))
            label, polygons, measurements = _PARTS.decode(
                block[start - block_start : start - block_start + length]
            )
        except (FileNotFoundError, ValueError):
            return None
        return replace(drawing, label=label, polygons=polygons, measurements=measurements, stored_at=None)

    def sync(self) -> None:
        with self.file.open("ab") as stream:
            os.fsync(stream.fileno())
