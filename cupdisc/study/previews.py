"""The small pictures of the discs, in `previews/`.

A photo without outlines has none: it may be a document, with a patient's name on it.
"""

from contextlib import suppress

import numpy as np
from msgspec.structs import replace

from cupdisc.analysis.drawing import encode
from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import Window
from cupdisc.io.folders import PREVIEWS
from cupdisc.io.photo import Photo
from cupdisc.study.places import photo_of
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import PREVIEW_SUFFIX, Row

_SIZE, _SCALE = 256, 1.6  # in pixels, and in disc diameters


def encode_preview(crop: np.ndarray, window: Window) -> tuple[bytes, tuple[float, float, float]]:
    return encode(crop, "JPEG"), (round(window.x, 2), round(window.y, 2), round(window.side, 2))


def fit_preview(results: ResultFolder, row: Row) -> None:
    """Make the preview show the row's outlines, as far as its photo is at hand."""
    file, drawing, shown = results.file_for(row.id, PREVIEWS, PREVIEW_SUFFIX), row.drawing, row.files.preview
    square = None
    if drawing:
        if not (packed := row.packed()):
            return
        top, left, height, width = packed.box
        disc = Window(left + width / 2, top + height / 2, max(height, width))
        if shown and file.is_file() and _frames(Window(*shown), disc):
            return
        with suppress(PhotoError):
            if photo := photo_of(results, row):
                window = disc.widened(_SCALE)
                content, square = encode_preview(Photo(photo).crop(window, _SIZE), window)
                atomic_write(file, content)
    else:
        file.unlink(missing_ok=True)
    if square != shown and (square or not drawing):
        results.add(replace(row.files, id=row.id, preview=square))


def _frames(view: Window, disc: Window) -> bool:
    reach = max(abs(disc.x - view.x), abs(disc.y - view.y)) + disc.side / 2
    return reach <= view.side / 2 and view.side < 2 * _SCALE * disc.side
