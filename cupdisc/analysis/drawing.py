"""Drawing outlines on a disc's crop."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import Image

from cupdisc.core.geometry import Window
from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR, Outlines

_FRACTION_BITS = 4


def outlines_on_crop(outlines: Outlines, window: Window, size: int) -> list[np.ndarray]:
    """The disc's and the cup's outline as (x, y) points on a window's crop of `size` pixels."""
    return [window.crop_indices(_smoothed(ring) - 0.5, size) + 0.5 for ring in outlines.contours]


def draw_outlines(crop: np.ndarray, window: Window, outlines: Outlines, size: int) -> np.ndarray:
    picture = cv2.resize(crop, (size, size), interpolation=cv2.INTER_CUBIC)
    for ring, colour in zip(outlines_on_crop(outlines, window, size), (DISC_COLOUR, CUP_COLOUR), strict=True):
        points = np.round((ring - 0.5) * 2**_FRACTION_BITS).astype(np.int32)
        cv2.polylines(picture, [points], True, colour, max(1, size // 256), cv2.LINE_AA, _FRACTION_BITS)
    return picture


def encode(picture: np.ndarray, image_format: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(picture).save(buffer, image_format, **{"quality": 85, **options})
    return buffer.getvalue()


def _smoothed(ring: np.ndarray) -> np.ndarray:
    """A closed contour without the stairs of its pixels."""
    neighbours = np.arange(len(ring)) + np.arange(-2, 3)[:, np.newaxis]
    return ring.take(neighbours, axis=0, mode="wrap").mean(axis=0)


def polygons(outlines: Outlines) -> list[str]:
    """The disc and the cup as the points of SVG polygons on the photo, with few corners."""
    tolerance = max(len(outlines.disc) / 400, 0.4)
    form = "{:.0f}" if tolerance > 0.7 else "{:.1f}"  # they are much of a record's size

    def points(ring: np.ndarray) -> str:
        corners = cv2.approxPolyDP(_smoothed(ring).astype(np.float32), tolerance, closed=True)
        return " ".join(map(form.format, corners.ravel().tolist()))

    return [points(ring) if len(ring) else "" for ring in outlines.contours]
