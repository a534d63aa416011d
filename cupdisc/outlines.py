"""From the network's output on a crop to clean outlines on the photo's own grid."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from cupdisc.errors import PhotoError
from cupdisc.geometry import Window, uncrop

RIM, CUP = 1, 2

_SMOOTHING = 1 / 100  # of the crop's side: removes the corners that interpolation leaves
FAR_OUTSIDE = -20.0


@dataclass(frozen=True)
class Outlines:
    """Disc and cup as masks of the part of the photo that starts at (top, left).

    The disc includes the cup, which may be empty.
    """

    disc: np.ndarray
    cup: np.ndarray
    top: int
    left: int
    photo_shape: tuple[int, int]

    @classmethod
    def of_mask(cls, mask: np.ndarray) -> "Outlines":
        left, top, width, height = cv2.boundingRect(mask)
        part = mask[top : top + height, left : left + width]
        return cls(part >= RIM, part == CUP, top, left, (mask.shape[0], mask.shape[1]))

    @property
    def box(self) -> tuple[slice, slice]:
        """The rows and columns of the photo that `disc` and `cup` cover."""
        height, width = self.disc.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def mask(self) -> np.ndarray:
        """The whole photo's grid: 0 background, 1 rim, 2 cup."""
        mask = np.zeros(self.photo_shape, np.uint8)
        mask[self.box] = self.disc.view(np.uint8) + self.cup
        return mask

    @cached_property
    def contours(self) -> list[np.ndarray]:
        """The centres of the disc's border pixels and of the cup's, as (x, y) on the photo."""
        corner = (self.left + 0.5, self.top + 0.5)
        return [_largest_contour(part).reshape(-1, 2) + corner for part in (self.disc, self.cup)]

    def touches_edge(self) -> bool:
        points, _ = self.contours
        return bool((points < 1).any() or (points > np.array(self.photo_shape[::-1]) - 1).any())


def trace(logits: np.ndarray, window: Window, photo_shape: tuple[int, int], threshold: float) -> Outlines:
    """Outlines from the (disc, cup) logits of a window's crop: one piece each, without holes.

    The logits are enlarged before they are thresholded, so outlines stay smooth at any size.
    """
    disc_logits, cup_logits = logits
    disc_map = _above_threshold(disc_logits, threshold)
    x, y, width, height = cv2.boundingRect(one_piece(disc_map > 0).view(np.uint8))
    box = window.from_crop(Window(x + width / 2, y + height / 2, max(width, height) + 4), len(disc_map))
    rows, columns = box.slices(photo_shape, margin=1)
    if width and rows.stop > rows.start and columns.stop > columns.start:
        disc = one_piece(uncrop(disc_map, window, rows, columns, outside=FAR_OUTSIDE) > 0)
        if disc.any():
            without_cup = Outlines(disc, np.zeros_like(disc), rows.start, columns.start, photo_shape)
            return trace_cup(cup_logits, window, without_cup, threshold)
    raise PhotoError("no optic disc could be outlined")


def trace_cup(logits: np.ndarray, window: Window, outlines: Outlines, threshold: float) -> Outlines:
    """The disc of `outlines`, and inside it the cup that one channel of a window's logits gives."""
    cup_map = uncrop(_above_threshold(logits, threshold), window, *outlines.box, outside=FAR_OUTSIDE)
    return replace(outlines, cup=one_piece(outlines.disc & (cup_map > 0)))


def _above_threshold(logits: np.ndarray, threshold: float) -> np.ndarray:
    return cv2.GaussianBlur(logits, (0, 0), _SMOOTHING * len(logits)) - math.log(threshold / (1 - threshold))


def _largest_contour(region: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea, default=np.empty((0, 1, 2), np.int32))


def one_piece(region: np.ndarray) -> np.ndarray:
    """The largest piece of a region, with its holes filled."""
    piece = np.zeros(region.shape, np.uint8)
    if len(contour := _largest_contour(region)):
        cv2.drawContours(piece, [contour], 0, (1,), cv2.FILLED)
    return piece.view(bool)
