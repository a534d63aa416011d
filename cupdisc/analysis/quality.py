"""Whether the disc is shown well enough to be graded.

Each measure is taken at the disc's own scale, and as a ratio where it can be, so that it does not
depend on a camera's resolution or colours.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from cupdisc.analysis.laterality import in_field
from cupdisc.core.geometry import Window, crop
from cupdisc.io.photo import Photo

_SIZE, _SCALE = 224, 1.4  # of the view, in pixels and in disc diameters: the disc is 160 pixels across
_BLURS = (1, 2, 4, 8)
_FROM_CENTRE = np.hypot(*(np.indices((_SIZE, _SIZE)) - (_SIZE - 1) / 2)) * _SCALE / _SIZE
_NEAR, _ON_DISC = _FROM_CENTRE < _SCALE / 2, _FROM_CENTRE < 0.45
_EDGE_REACH = np.ones((41, 41), np.uint8)  # the field's edge would pass for detail
_CLIPPED = 250

_LEAST_FINE, _LEAST_MIDDLING, _LEAST_CONTRAST = 0.175, 0.45, 0.006
_LEAST_BRIGHTNESS = 55
_LEAST_COLOUR = 3  # levels between a pixel's channels; lossy compression alone gives one or two
_MOST_CLIPPED_GREEN, _MOST_CLIPPED_RED = 0.35, 0.9


@dataclass(frozen=True)
class Appearance:
    """
    Attributes:
        fine, middling: the strength of the green channel's detail at the scale of small vessels, and of
            large ones, over that at the scale of the cup.
        contrast: the middling detail over the mean level, which haze lowers.
        brightness: the median level on the disc, in its brightest channel.
        clipped_green: the share of the disc that is at full level in green, where the cup shows.
        clipped_red: the same in red, where the disc's edge shows, for the disc and its surroundings.
    """

    fine: float
    middling: float
    contrast: float
    brightness: float
    clipped_green: float
    clipped_red: float

    @classmethod
    def of(cls, pixels: np.ndarray, disc: Window) -> "Appearance":
        """From a picture, and a window on it whose side is the disc's diameter."""
        view = crop(pixels, disc.widened(_SCALE), _SIZE)
        red, green, blue = cv2.split(view)
        near = _NEAR & cv2.erode(in_field(view).view(np.uint8), _EDGE_REACH).view(bool)
        near = near if near.any() else _NEAR
        blurred = [level[near] for level in _blurs(green.astype(np.float32))]
        fine, middling, coarse = np.sqrt(np.mean(np.diff(blurred, axis=0) ** 2, axis=1)).tolist()
        return cls(
            fine=fine / max(coarse, 1e-6),
            middling=middling / max(coarse, 1e-6),
            contrast=middling / float(blurred[-1].mean() + 1),
            brightness=float(np.median(np.maximum(np.maximum(red, green), blue)[_ON_DISC])),
            clipped_green=float(np.mean(green[_ON_DISC] >= _CLIPPED)),
            clipped_red=float(np.mean(red[near] >= _CLIPPED)),
        )

    @property
    def blurred(self) -> bool:
        return self.fine < _LEAST_FINE or self.middling < _LEAST_MIDDLING or self.contrast < _LEAST_CONTRAST

    @property
    def dark(self) -> bool:
        return self.brightness < _LEAST_BRIGHTNESS

    @property
    def overexposed(self) -> bool:
        return self.clipped_green > _MOST_CLIPPED_GREEN or self.clipped_red > _MOST_CLIPPED_RED


def _blurs(channel: np.ndarray) -> Iterator[np.ndarray]:
    """Each blur builds on the last, and ends at three deviations, which halves the time."""
    for before, after in pairwise((0, *_BLURS)):
        sigma = math.sqrt(after**2 - before**2)
        yield (channel := cv2.GaussianBlur(channel, (2 * round(3 * sigma) + 1,) * 2, sigma))


def has_fundus_colours(photo: Photo) -> bool:
    red, green, blue = np.median(_middle(photo), axis=0)
    return bool(red > 1.1 * blue and red > 0.8 * green)


def is_warm(photo: Photo) -> bool:
    """As a retina is, in true or false colour."""
    red, green, blue = np.median(_middle(photo), axis=0)
    return bool(max(red, green) > 1.15 * blue + 2)


def why_no_disc(photo: Photo) -> str:
    """The reason to give for a picture in which the locator found nothing."""
    middle = _middle(photo)
    hints = {
        "the picture is too dark": middle.max() < _LEAST_BRIGHTNESS,
        "this does not look like a colour fundus photo, or has red and blue swapped": not has_fundus_colours(
            photo
        ),
        "the photo is overexposed": np.median(middle[:, 0]) >= _CLIPPED,
        "it is out of view, or the picture is unclear or no fundus photo": True,
    }
    return "no optic disc was found: " + next(hint for hint, holds in hints.items() if holds)


def _middle(photo: Photo) -> np.ndarray:
    height, width = photo.shape
    return photo.crop(Window(width / 2, height / 2, min(photo.shape) * 0.6), 32).reshape(-1, 3)


def is_grey(pixels: np.ndarray) -> bool:
    """Whether a picture has no colour, or only the tint of one channel, as a red-free photo has."""
    stride = max(len(pixels) // 64, 1)
    red, green, blue = pixels[::stride, ::stride].reshape(-1, 3).T.astype(int)
    spread = np.percentile(np.maximum(abs(red - green), abs(blue - green)), 90)
    return bool(spread < min(_LEAST_COLOUR, green.max() / 20) or red.max() < green.max() / 20)
