"""The reasons for which a person should look at a photo's outlines."""

from typing import TYPE_CHECKING

import numpy as np

from cupdisc.photo import is_grey
from cupdisc.picture import outlines_on_crop

if TYPE_CHECKING:
    from cupdisc.segmentation import Segmentation

# Of the band in which the network is unsure, in disc diameters.
_MOST_DISC_SPREAD, _MOST_CUP_SPREAD = 0.08, 0.11
_MOST_CUP_HEIGHT_SPREAD = 0.2
_MOST_SIZE_RATIO = 1.3


def reasons_for_review(result: "Segmentation") -> list[str]:
    sighting, quality = result.circumstances.sighting, result.quality
    disc, cup = result.extents
    over_locators_size = max(disc.width, disc.height) / sighting.disc.side
    sizes_agree = 1 / _MOST_SIZE_RATIO < over_locators_size < _MOST_SIZE_RATIO
    cup_sure = (
        result.cup_spread.width <= _MOST_CUP_SPREAD and result.cup_spread.height <= _MOST_CUP_HEIGHT_SPREAD
    )
    doubts = {
        "this may not be the optic disc": sighting.doubtful,
        "there are two discs, as in a stereo pair, and the left one was measured": sighting.has_twin,
        "the disc is cut by the edge of the picture": result.outlines.touches_edge() or _leaves_field(result),
        "the photo is grey": is_grey(result.crop),
        "the photo is too blurred or hazy to grade": quality.blurred,
        "the photo is too dark to grade": quality.dark,
        "the photo is overexposed": quality.overexposed,
        "the photo seems to lie on its side": result.anatomy.on_its_side and not quality.blurred,
        "the disc's outline is uncertain": result.disc_spread.width > _MOST_DISC_SPREAD or not sizes_agree,
        "the cup's outline is uncertain": cup.area and not cup_sure,
        "no cup was found": not cup.area,
    }
    return [doubt for doubt, holds in doubts.items() if holds]


def _leaves_field(result: "Segmentation") -> bool:
    """Whether part of the disc's outline lies in the black around the camera's field."""
    size = len(result.crop)
    ring, _ = outlines_on_crop(result.outlines, result.window, size)
    columns, rows = ring.astype(int).clip(0, size - 1).T
    brightness = result.crop[rows, columns].max(axis=1)
    return bool(np.percentile(brightness, 3) < 0.1 * np.percentile(brightness, 75))
