"""The small pictures of the discs, in `previews/`.

A photo without outlines has none: it may be a document, with a patient's name on it.
"""

import io
from contextlib import suppress

import cv2
import numpy as np
from msgspec.structs import replace
from PIL import Image

from cupdisc.analysis.drawing import encode, outlines_on_crop
from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import Window
from cupdisc.io.folders import PREVIEWS
from cupdisc.io.photo import Photo
from cupdisc.study.places import photo_of
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import PREVIEW_SUFFIX, Row

_SIZE, _SCALE = 256, 1.6  # in pixels, and in disc diameters
_KEPT = 1.1  # times the disc, where the margins are blank


def encode_preview(crop: np.ndarray, window: Window) -> tuple[bytes, tuple[float, float, float]]:
    return encode(crop, "JPEG"), (round(window.x, 2), round(window.y, 2), round(window.side, 2))


def preview_of(photo: Photo, disc: Window) -> tuple[bytes, tuple[float, float, float]]:
    return encode_preview(photo.crop(window := disc.widened(_SCALE), _SIZE), window)


def write_preview(
    results: ResultFolder,
    row: Row,
    content: bytes,
    square: tuple[float, float, float],
    *,
    blank: bool = False,
) -> None:
    if blank or results.remembered.blank_margins:
        pixels, packed = np.asarray(Image.open(io.BytesIO(content))), row.packed()
        shown = np.zeros(pixels.shape[:2], np.uint8)
        if packed:
            ring, _ = outlines_on_crop(packed.outlines(), Window(*square), len(pixels))
            wider = ring.mean(axis=0) + _KEPT * (ring - ring.mean(axis=0))
            cv2.fillPoly(shown, [wider.round().astype(np.int32)], (1,))
        content = encode(pixels * shown[..., np.newaxis], "JPEG")
    atomic_write(results.file_for(row.id, PREVIEWS, PREVIEW_SUFFIX), content)


def blank_margins(results: ResultFolder) -> None:
    """In the previews that there are, and in all later ones. A name may be burned in beside the disc."""
    with results.locked():
        if results.remembered.blank_margins:
            return
        for row in results.ordered():
            file = results.file_for(row.id, PREVIEWS, PREVIEW_SUFFIX)
            if row.files.preview and file.is_file():
                write_preview(results, row, file.read_bytes(), row.files.preview, blank=True)
        results.remember(blank_margins=True)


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
                content, square = preview_of(Photo(photo), disc)
                write_preview(results, row, content, square)
    else:
        file.unlink(missing_ok=True)
    if square != shown and (square or not drawing):
        results.add(replace(row.files, id=row.id, preview=square))


def _frames(view: Window, disc: Window) -> bool:
    reach = max(abs(disc.x - view.x), abs(disc.y - view.y)) + disc.side / 2
    return reach <= view.side / 2 and view.side < 2 * _SCALE * disc.side
