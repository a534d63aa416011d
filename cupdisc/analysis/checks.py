"""The reasons for which a person should look at a photo's outlines."""

import numpy as np

from cupdisc.analysis.calibration import CheckLimits
from cupdisc.analysis.drawing import outlines_on_crop
from cupdisc.analysis.laterality import Anatomy
from cupdisc.analysis.measurements import Extent
from cupdisc.analysis.quality import Appearance, is_grey
from cupdisc.analysis.uncertainty import UncertaintyBand
from cupdisc.core.detection import Detection
from cupdisc.core.frame import Frame
from cupdisc.core.geometry import Window
from cupdisc.core.outlines import Outlines

_JUST_OUTSIDE = 1.06


def reasons_for_review(
    outlines: Outlines,
    *,
    crop: np.ndarray,
    window: Window,
    detection: Detection,
    appearance: Appearance,
    anatomy: Anatomy,
    disc_band: UncertaintyBand,
    cup_band: UncertaintyBand,
    limits: CheckLimits,
    frame: Frame,
) -> list[str]:
    """`crop` is the content of `window`, in which the disc was outlined."""
    disc, cup = Extent.both(outlines)
    size_ratio = max(disc.width, disc.height) / detection.disc.side
    disc_certain = (
        disc_band.width <= limits.most_disc_band_width
        and 1 / limits.most_size_ratio < size_ratio < limits.most_size_ratio
    )
    cup_certain = (
        cup_band.width <= limits.most_cup_band_width and cup_band.height <= limits.most_cup_band_height
    )
    is_cut = outlines.touches_edge() or _leaves_field(outlines, crop, window)
    around, sideways = detection.surroundings, anatomy.on_its_side
    reasons = {
        "this may not be the optic disc": detection.confidence < limits.least_confidence,
        "there are two discs, as in a stereo pair, and the left one was measured": detection.partner
        == "right",
        "there are two discs, one above the other, and the upper one was measured": detection.partner
        == "below",
        "there are several discs, as in a panel, and the first was measured": detection.partner == "several",
        "the file's header turns or mirrors the picture, and does not say which way is up": frame.is_doubtful,
        "the disc is cut by the edge of the picture": is_cut,
        "the photo is grey": is_grey(crop),
        "the photo is too blurred or hazy to grade": appearance.blurred
        or appearance.contrast < limits.least_contrast,
        "the photo is too dark to grade": appearance.dark,
        "the photo is overexposed": appearance.overexposed,
        "the photo is too poor for a steady measurement": detection.quality is not None
        and detection.quality < limits.least_quality,
        "the photo seems to lie on its side": sideways and not appearance.blurred,
        "the photo seems to be upside down": around
        and around.upside_down > limits.most_upside_down
        and not sideways,
        "the photo's red and blue seem to be swapped": around and around.swapped > limits.most_swapped,
        "the disc's outline is uncertain": not disc_certain,
        "the cup's outline is uncertain": cup.area and not cup_certain,
        "no cup was found": not cup.area,
    }
    return [reason for reason, holds in reasons.items() if holds]


def _leaves_field(outlines: Outlines, crop: np.ndarray, window: Window) -> bool:
    """Whether part of the disc's outline lies in the black around the camera's field, or runs along it."""
    ring, _ = outlines_on_crop(outlines, window, len(crop))
    middle = ring.mean(axis=0)
    columns, rows = (middle + (ring - middle) * _JUST_OUTSIDE).astype(int).clip(0, len(crop) - 1).T
    brightness = crop[rows, columns].max(axis=1)
    return bool(np.percentile(brightness, 3) < 0.1 * np.percentile(brightness, 75))
