"""What becomes of one photo: a `Segmentation`, or a `Failure`."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from cupdisc.geometry import Window
from cupdisc.measurements import Measurements, measure
from cupdisc.outlines import CUP, Outlines
from cupdisc.photo import is_grey
from cupdisc.picture import draw_outlines, encode, outlines_on_crop


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """The outlines of one photo, and their measurements. In a notebook it shows as a picture.

    Attributes:
        crop: the RGB crop in which the disc was outlined.
        window: where that crop lies on the photo.
        doubtful: whether the locator was unsure that this is a disc.
    """

    outlines: Outlines
    crop: np.ndarray
    window: Window
    doubtful: bool = False

    @cached_property
    def measurements(self) -> Measurements:
        return measure(self.outlines)

    @property
    def vcdr(self) -> float:
        """The cup's vertical extent over the disc's."""
        return self.measurements.vcdr

    @property
    def mask(self) -> np.ndarray:
        """The upright photo's grid, as bytes: 0 background, 1 rim, 2 cup."""
        return self.outlines.mask()

    @property
    def disc(self) -> np.ndarray:
        """The disc, cup included, as booleans on the photo's grid."""
        return self.mask > 0

    @property
    def cup(self) -> np.ndarray:
        """The cup, as booleans on the photo's grid."""
        return self.mask == CUP

    @cached_property
    def reason(self) -> str:
        """Why a person should look at this photo; empty when nothing is known against it."""
        doubts = {
            "this may not be the optic disc": self.doubtful,
            "the photo is grey": is_grey(self.crop),
            "the disc is cut by the edge of the picture": self.outlines.touches_edge()
            or self._leaves_field(),
            "no cup was found": not self.outlines.cup.any(),
        }
        return "; ".join(doubt for doubt, holds in doubts.items() if holds)

    def _leaves_field(self) -> bool:
        """Whether part of the disc's outline lies in the black around the camera's field."""
        size = len(self.crop)
        ring, _ = outlines_on_crop(self.outlines, self.window, size)
        columns, rows = ring.astype(int).clip(0, size - 1).T
        brightness = self.crop[rows, columns].max(axis=1)
        return bool(np.percentile(brightness, 3) < 0.1 * np.percentile(brightness, 75))

    @property
    def status(self) -> Literal["ok", "review"]:
        return "review" if self.reason else "ok"

    def picture(self, size: int = 512) -> np.ndarray:
        """The disc with both outlines drawn on it, as (size, size, 3) RGB bytes."""
        return draw_outlines(self.crop, self.window, self.outlines, size)

    def _repr_png_(self) -> bytes:
        return encode(self.picture(), "PNG")

    def __repr__(self) -> str:
        return f"Segmentation(status={self.status!r}, vcdr={self.vcdr:.3f})"


@dataclass(frozen=True)
class Failure:
    reason: str
    status: ClassVar[str] = "failed"


Outcome = Segmentation | Failure
