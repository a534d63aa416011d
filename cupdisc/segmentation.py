"""What becomes of one photo: a `Segmentation`, or a `Failure`."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from cupdisc.anatomy import Anatomy
from cupdisc.formats.decoded import Eye, Header
from cupdisc.geometry import Window
from cupdisc.known import NOTHING_KNOWN, Known
from cupdisc.locator import Sighting
from cupdisc.measurements import Extent, Measurements, measure
from cupdisc.outlines import CUP, Outlines
from cupdisc.picture import draw_outlines, encode
from cupdisc.quality import Quality
from cupdisc.review import reasons_for_review
from cupdisc.uncertainty import Spread, vcdr_margin

_POSSIBLE_DISC_MM = (0.2, 10)


@dataclass(frozen=True)
class Circumstances:
    """What is learned from the whole photo. `framing` is the result of `anatomy.place_in_field`."""

    sighting: Sighting
    framing: float
    header: Header


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """The outlines of one photo, and their measurements. In a notebook it shows as a picture.

    Attributes:
        crop: the RGB crop in which the disc was outlined.
        window: where that crop lies on the photo.
    """

    outlines: Outlines
    crop: np.ndarray
    window: Window
    circumstances: Circumstances
    disc_spread: Spread
    cup_spread: Spread
    known: Known = NOTHING_KNOWN

    @cached_property
    def measurements(self) -> Measurements:
        eye = self.known.eye or self.circumstances.header.eye or self._eye_in_picture()
        margin = vcdr_margin(self.cup_spread)
        return measure(self.outlines, eye=eye, pixel_size=self._pixel_size(), vcdr_margin=margin)

    @property
    def vcdr(self) -> float:
        """The cup's vertical extent over the disc's."""
        disc, cup = self.extents
        return cup.height / disc.height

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
        return "; ".join(reasons_for_review(self))

    @cached_property
    def quality(self) -> Quality:
        return Quality.of(self.crop, self._sighted_on_crop())

    @cached_property
    def anatomy(self) -> Anatomy:
        return Anatomy.of(self.crop, self._sighted_on_crop())

    @cached_property
    def extents(self) -> tuple[Extent, Extent]:
        """The disc's, and the cup's."""
        return Extent.both(self.outlines)

    def _sighted_on_crop(self) -> Window:
        corner = (self.window.x - self.window.side / 2, self.window.y - self.window.side / 2)
        step = self.window.side / len(self.crop)
        return self.circumstances.sighting.disc.on_grid(left=corner[0], top=corner[1], step=step)

    def _eye_in_picture(self) -> Eye | None:
        if self.circumstances.sighting.doubtful or self.quality.blurred:
            return None
        return self.anatomy.eye(0 if self.circumstances.sighting.has_twin else self.circumstances.framing)

    def _pixel_size(self) -> tuple[float, float] | None:
        if self.known.pixel_size:
            return float(self.known.pixel_size), float(self.known.pixel_size)
        size = self.circumstances.header.pixel_size
        # Converters also store the size of a screen's or a printer's dots.
        least, most = _POSSIBLE_DISC_MM
        return size if size and least < self.extents[0].height * size[1] < most else None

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
