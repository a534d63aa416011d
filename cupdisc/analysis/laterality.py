"""Which way a disc faces, from its vessels and its pallor: the eye's side, and a photo that lies on its side.

The vessels leave the disc on its nasal half and arch toward the temple, and the temporal half is paler.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from cupdisc.core.acquisition import Eye
from cupdisc.core.geometry import Window, crop
from cupdisc.io.photo import Photo

_SIZE, _SCALE = 128, 1.6  # of the view, in pixels and in disc diameters
_RINGS, _RAYS = 4, 48  # the inner two rings lie within the disc, and the last outside it
_ANGLES = np.arange(_RAYS) * 2 * np.pi / _RAYS  # from the right
_WIDEST_VESSEL = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (11, 11))

# From scripts/weights/fit_checks.py: the log odds of a right eye, for each unit of `Anatomy.cues`.
_WEIGHTS = np.array([0.96, -2.69, 1.78, -3.37, -1.01])
_SURE = 2.0
# Below `_SURE`, since a photo of the nasal retina has its disc on the other side.
_MOST_FROM_FRAMING = 1.5
_SIDEWAYS = 0.8


@dataclass(frozen=True)
class Anatomy:
    """
    Attributes:
        cues: how much more lies to the right than to the left: of the vessels inside the disc, of those
            outside it (two harmonics), of the pallor inside it, and of the brightness outside it.
        sideways: how much more the vessels run to the left and right than up and down.
    """

    cues: np.ndarray
    sideways: float

    @classmethod
    def of(cls, pixels: np.ndarray, disc: Window) -> "Anatomy":
        """From a picture, and a window on it whose side is the disc's diameter."""
        view = crop(pixels, disc.widened(_SCALE), _SIZE)
        green = cv2.GaussianBlur(np.log(view[..., 1] + np.float32(8)), (0, 0), 0.8)
        ground = cv2.morphologyEx(green, cv2.MORPH_CLOSE, _WIDEST_VESSEL)
        lit = cv2.erode(in_field(view).view(np.uint8), np.ones((5, 5), np.uint8)).astype(np.float32)
        vessels = (ground - green) * lit
        # Only what shows on both sides can be compared.
        seen = _polar(lit * lit[:, ::-1]) > 0.99
        vessels = _harmonics(_polar(vessels / (vessels.mean() + 1e-6)), seen)
        ground = _polar(ground)
        ground = _harmonics(ground / (ground[:, : round(_SIZE / _SCALE / 2)].std() + 0.02), seen)
        cues = [vessels[1, :2].sum(), vessels[1, 3], vessels[3, 3], ground[1, :2].sum(), ground[3, 3]]
        return cls(np.array(cues), float(vessels[2, 1:].sum()))

    @property
    def on_its_side(self) -> bool:
        return self.sideways > _SIDEWAYS

    def eye(self, framing: float) -> Eye | None:
        """The side, if it is clear. `framing` is the result of `position_in_field`."""
        odds = self.cues @ _WEIGHTS + _MOST_FROM_FRAMING * np.clip(2 * framing, -1, 1)
        return None if abs(odds) < _SURE or self.on_its_side else "right" if odds > 0 else "left"


def position_in_field(photo: Photo, disc: Window) -> float:
    """From -1, where the disc is at the field's left edge, to 1 at its right; 0 in a tight crop."""
    disc = disc.on_grid(step=photo.step)
    row = photo.pixels[int(np.clip(disc.y, 0, len(photo.pixels) - 1))]
    lit = np.flatnonzero(row.max(axis=1) > 0.15 * np.percentile(row.max(axis=1), 90))
    if not len(lit) or np.ptp(lit) < 4 * disc.side:
        return 0.0
    return float(2 * (disc.x - lit[0]) / np.ptp(lit) - 1)


def in_field(view: np.ndarray) -> np.ndarray:
    """The pixels of a view on a disc that are not the black around the camera's field, or padding."""
    brightest = np.maximum(np.maximum(view[..., 0], view[..., 1]), view[..., 2])
    middle = slice(len(view) * 3 // 8, len(view) * 5 // 8, 2)
    return brightest > 0.1 * np.median(brightest[middle, middle])


def _polar(values: np.ndarray) -> np.ndarray:
    centre = ((_SIZE - 1) / 2,) * 2
    return cv2.warpPolar(
        values, (_SIZE // 2, _RAYS), centre, _SIZE / 2, cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    )


def _harmonics(polar: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """For orders 0 to 3 and each ring, the cosine coefficient, without the mean at each radius."""
    means = (polar * seen).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    rings = ((polar - means) * seen).reshape(_RAYS, _RINGS, -1).mean(axis=2)
    return np.cos(np.outer(range(4), _ANGLES)) @ rings * 2 / _RAYS
