"""Between a region of pixels and the smooth closed curve that a person edits.

A pixel belongs to a region if its centre is inside the curve, so `region_of(curve_of(region))` is the region.
"""

import cv2
import numpy as np

from cupdisc.core.errors import CupdiscError
from cupdisc.core.outlines import Outlines, largest_component, largest_contour

_SMOOTHINGS = (10, 10, 8, 8, 6, 6, 4, 4, 3, 2)  # in points of the curve: first the stairs, then the kinks
_CLEARANCE = 0.05  # pixels between the curve and a pixel's centre, so that rounding moves none across


def curve_of(region: np.ndarray, left: int = 0, top: int = 0) -> np.ndarray:
    """The (x, y) points around a region's largest piece: one between each pixel and its neighbour outside."""
    thirds = largest_contour(region.repeat(3, axis=0).repeat(3, axis=1)).reshape(-1, 2)
    sides = thirds[(thirds % 3 == 1).any(axis=1)]
    if not len(sides):
        return np.empty((0, 2))
    centres, outward = sides // 3 + (left + 0.5, top + 0.5), sides % 3 - 1
    curve = centres + outward / 2
    for sigma in (min(each, len(curve) // 36 + 1) for each in _SMOOTHINGS):
        blurred = _blurred(curve, sigma)
        smooth = 2 * blurred - _blurred(blurred, sigma)  # one blur alone would shrink it
        # Each point slides toward the smooth curve's tangent, and stays between its two pixels.
        dx, dy = (np.roll(smooth, -1, axis=0) - np.roll(smooth, 1, axis=0)).T
        normal = np.column_stack([dy, -dx])
        slope = (normal * outward).sum(axis=1)
        out = ((smooth - centres) * normal).sum(axis=1) / np.where(np.abs(slope) < 1e-6, 1e-6, slope)
        curve = centres + outward * out.clip(_CLEARANCE, 1 - _CLEARANCE)[:, np.newaxis]
    return curve


def region_of(curve: np.ndarray, rows: slice, columns: slice) -> np.ndarray:
    """The pixels of those rows and columns whose centres a closed curve winds around."""
    height, width = rows.stop - rows.start, columns.stop - columns.start
    starts = curve - (columns.start + 0.5, rows.start + 0.5)
    ends = np.roll(starts, -1, axis=0)
    first, last = np.sort(np.ceil([starts[:, 1], ends[:, 1]]).clip(0, height).astype(int), axis=0)
    counts = last - first
    edge = np.repeat(np.arange(len(curve)), counts)
    y = first[edge] + np.arange(len(edge)) - (counts.cumsum() - counts)[edge]
    (x0, y0), (dx, dy) = starts[edge].T, (ends - starts)[edge].T
    x = np.ceil(x0 + (y - y0) * dx / dy).clip(0, width).astype(int)
    crossings = np.zeros((height, width + 1), np.int16)
    np.add.at(crossings, (y, x), np.sign(dy).astype(np.int16))
    return crossings.cumsum(axis=1, dtype=np.int16)[:, :width] != 0


def outlines_of_curves(disc: np.ndarray, cup: np.ndarray, photo_shape: tuple[int, int]) -> Outlines:
    """One piece each, with the cup inside the disc. `cup` may have no points."""
    left, top = np.floor(disc.min(axis=0)).clip(0, photo_shape[::-1]).astype(int).tolist()
    right, bottom = np.ceil(disc.max(axis=0)).clip(0, photo_shape[::-1]).astype(int).tolist()
    box = slice(top, bottom), slice(left, right)
    if not (inside := region_of(disc, *box)).any():
        raise CupdiscError("the disc's outline encloses no pixel of the photo")
    inside = largest_component(inside)
    return Outlines(inside, largest_component(inside & region_of(cup, *box)), top, left, photo_shape)


def _blurred(curve: np.ndarray, sigma: int) -> np.ndarray:
    reach = 3 * sigma
    around = curve.take(np.arange(-reach, len(curve) + reach), axis=0, mode="wrap")
    return cv2.filter2D(around, -1, cv2.getGaussianKernel(2 * reach + 1, sigma))[reach:-reach]
