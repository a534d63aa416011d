"""The rim's width in each direction from the disc's centre."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from cupdisc.core.acquisition import Eye
from cupdisc.core.frame import PLAIN, Frame
from cupdisc.core.outlines import Outlines

# One ray for each degree, clockwise from the top of the picture, and none on a quadrant's border.
_DEGREES = np.arange(360) + 0.5
_RIGHT, _DOWN = np.sin(np.radians(_DEGREES)), -np.cos(np.radians(_DEGREES))
_SAMPLES = 200  # on each ray
_SMOOTHING = 11  # rays; single pixels' stairs would decide the narrowest place
_TIE = 0.002


@dataclass(frozen=True)
class RimProfile:
    """For each ray, its length inside the disc, and inside the disc but outside the cup, in pixels' widths.

    `aspect` is a pixel's height in those.
    """

    radii: np.ndarray
    widths: np.ndarray
    aspect: float = 1.0

    @classmethod
    def of(cls, outlines: Outlines, frame: Frame = PLAIN) -> "RimProfile":
        """The rays start in the middle of the disc's extents."""
        disc, cup = map(frame.turned, (outlines.disc, outlines.cup))
        left, top, width, height = cv2.boundingRect(disc.view(np.uint8))
        step = (math.hypot(len(disc) * frame.aspect, disc.shape[1]) / 2 + 2) / _SAMPLES
        distances = (np.arange(_SAMPLES) + 0.5) * step
        x = (left + width / 2 - 0.5 + np.outer(_RIGHT, distances)).astype(np.float32)
        y = (top + height / 2 - 0.5 + np.outer(_DOWN / frame.aspect, distances)).astype(np.float32)
        radii, widths = (
            cv2.remap(region * np.uint8(255), x, y, cv2.INTER_LINEAR).sum(axis=1) * step / 255
            for region in (disc, disc & ~cup)
        )
        return cls(radii, widths, frame.aspect)

    def quadrants(self, eye: Eye | None, pixel_size: tuple[float, float] = (1, 1)) -> dict[str, float]:
        """The mean width in each quadrant. Nasal and temporal are left out without the eye's side."""
        widths = self.widths * np.hypot(_RIGHT * pixel_size[0], _DOWN * pixel_size[1] / self.aspect)
        top, right, bottom, left = np.roll(widths, 45).reshape(4, 90).mean(axis=1).tolist()
        sides = {"right": {"nasal": right, "temporal": left}, "left": {"nasal": left, "temporal": right}}
        return {"superior": top, "inferior": bottom, **(sides[eye] if eye else {})}

    def clock_hours(self, eye: Eye, diameter: float, fovea_angle: float = 0) -> tuple[float, ...]:
        """The mean width about 1 to 12 o'clock, over `diameter`. 9 is that far below the horizontal."""
        widths = self.widths if eye == "right" else self.widths[::-1]
        return tuple(
            (np.roll(widths, round(fovea_angle) - 15).reshape(12, 30).mean(axis=1) / diameter).tolist()
        )

    def narrowest(self) -> tuple[float, float]:
        """The least ratio of the rim's width to the disc's diameter along the same line, and its angle."""
        widths, diameters = map(_smoothed, (self.widths, self.radii + np.roll(self.radii, 180)))
        ratios = widths / np.maximum(diameters, 1)
        # Where the rim is gone over an arc, the place is that arc's middle.
        least = int(ratios.argmin())
        tied = np.roll(ratios, -least) <= ratios[least] + _TIE
        shift = (tied.argmin() - 1 - tied[::-1].argmin()) / 2
        return float(ratios[least]), float((_DEGREES[least] + shift) % 360)


def clock_hour(degrees: float, eye: Eye) -> int:
    """As on a right eye, so that in both eyes 12 is superior, 3 nasal, 6 inferior and 9 temporal."""
    return round((degrees if eye == "right" else -degrees) / 30) % 12 or 12


def _smoothed(values: np.ndarray) -> np.ndarray:
    return np.convolve(np.pad(values, _SMOOTHING // 2, "wrap"), np.full(_SMOOTHING, 1 / _SMOOTHING), "valid")
