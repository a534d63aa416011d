"""From the network's output on a crop to clean outlines on the photo's own grid."""

import math
from dataclasses import replace

import cv2
import numpy as np

from cupdisc.core.errors import NoDiscError
from cupdisc.core.geometry import Window, uncrop
from cupdisc.core.outlines import Outlines, largest_component

_SMOOTHING = 1 / 100  # of the crop's side: removes the corners that interpolation leaves
FAR_OUTSIDE = -20.0


def outlines_from_logits(
    logits: np.ndarray, window: Window, photo_shape: tuple[int, int], threshold: float
) -> Outlines:
    """Outlines from the (disc, cup) logits of a window's crop: one piece each, without holes.

    The logits are enlarged before they are thresholded, so outlines stay smooth at any size.
    """
    disc_logits, cup_logits = logits
    disc_map = _above_threshold(disc_logits, threshold)
    x, y, width, height = cv2.boundingRect(largest_component(disc_map > 0).view(np.uint8))
    box = window.from_crop(Window(x + width / 2, y + height / 2, max(width, height) + 4), len(disc_map))
    rows, columns = box.slices(photo_shape, margin=1)
    if width and rows.stop > rows.start and columns.stop > columns.start:
        disc = largest_component(uncrop(disc_map, window, rows, columns, outside=FAR_OUTSIDE) > 0)
        if disc.any():
            without_cup = Outlines(disc, np.zeros_like(disc), rows.start, columns.start, photo_shape)
            return cup_from_logits(cup_logits, window, without_cup, threshold)
    raise NoDiscError("no optic disc could be outlined")


def cup_from_logits(logits: np.ndarray, window: Window, outlines: Outlines, threshold: float) -> Outlines:
    """The disc of `outlines`, and inside it the cup that one channel of a window's logits gives."""
    cup_map = uncrop(_above_threshold(logits, threshold), window, *outlines.box, outside=FAR_OUTSIDE)
    return replace(outlines, cup=largest_component(outlines.disc & (cup_map > 0)))


def _above_threshold(logits: np.ndarray, threshold: float) -> np.ndarray:
    return cv2.GaussianBlur(logits, (0, 0), _SMOOTHING * len(logits)) - math.log(threshold / (1 - threshold))
