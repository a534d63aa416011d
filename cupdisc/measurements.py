"""The numbers made from a pair of outlines."""

from dataclasses import dataclass

import cv2
import numpy as np

from cupdisc.outlines import Outlines


@dataclass(frozen=True)
class Measurements:
    """Ratios of cup to disc, and extents and positions in pixels of the upright photo.

    Attributes:
        vcdr: the cup's vertical extent over the disc's.
        hcdr: the same for horizontal extents.
        area_cdr: the cup's area over the disc's.
        disc_x_px: the middle of the disc's horizontal extent, from the photo's left edge.
        disc_y_px: the middle of the disc's vertical extent, from the photo's top edge.
    """

    vcdr: float
    hcdr: float
    area_cdr: float
    disc_height_px: int
    disc_width_px: int
    cup_height_px: int
    cup_width_px: int
    disc_x_px: float
    disc_y_px: float


def measure(outlines: Outlines) -> Measurements:
    left, top, disc_width, disc_height = cv2.boundingRect(outlines.disc.view(np.uint8))
    *_, cup_width, cup_height = cv2.boundingRect(outlines.cup.view(np.uint8))
    return Measurements(
        vcdr=cup_height / disc_height,
        hcdr=cup_width / disc_width,
        area_cdr=int(np.count_nonzero(outlines.cup)) / int(np.count_nonzero(outlines.disc)),
        disc_height_px=disc_height,
        disc_width_px=disc_width,
        cup_height_px=cup_height,
        cup_width_px=cup_width,
        disc_x_px=outlines.left + left + disc_width / 2,
        disc_y_px=outlines.top + top + disc_height / 2,
    )
