"""What becomes of one photo: a `Segmentation`, or a `Failure`."""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np

from cupdisc.analysis.checks import reasons_for_review
from cupdisc.analysis.drawing import draw_outlines, encode
from cupdisc.analysis.laterality import Anatomy
from cupdisc.analysis.measurements import Extent, Measurements, measure
from cupdisc.analysis.quality import Appearance
from cupdisc.analysis.uncertainty import UncertaintyBand
from cupdisc.core.acquisition import UNSTATED, Acquisition, Eye
from cupdisc.core.detection import Detection
from cupdisc.core.errors import NoDiscError, PhotoError
from cupdisc.core.frame import PLAIN, Frame
from cupdisc.core.geometry import Point, Window
from cupdisc.core.outlines import CUP, Outlines
from cupdisc.inference.settings import Settings
from cupdisc.io.formats.decoded import Header

_MAY_BE_UPSIDE_DOWN = 0.65  # a half turn makes a left eye of a right one


@dataclass(frozen=True)
class PhotoContext:
    """What is learned from the whole photo. `framing` is the result of `position_in_field`."""

    detection: Detection
    framing: float
    header: Header


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """The outlines of one photo, and their measurements. In a notebook it shows as a picture.

    Attributes:
        crop: the RGB crop in which the disc was outlined.
        window: where that crop lies on the photo.
        settings: those of the model, with its calibration.
        upright: the result as the networks saw it, where the file's grid is turned or stretched.
    """

    outlines: Outlines
    crop: np.ndarray
    window: Window
    context: PhotoContext
    disc_band: UncertaintyBand
    cup_band: UncertaintyBand
    settings: Settings
    acquisition: Acquisition = UNSTATED
    upright: "Segmentation | None" = None

    @cached_property
    def measurements(self) -> Measurements:
        eye = self.stated_eye or self.seen_eye
        return measure(
            self.outlines,
            frame=self.frame,
            fovea=self.fovea,
            eye=eye,
            pixel_size=self.pixel_size,
            vcdr_margin=self.vcdr_margin,
        )

    @property
    def frame(self) -> Frame:
        return self.context.header.frame

    @property
    def fovea(self) -> Point | None:
        """Its x and y on the photo's grid; None where it is out of view."""
        around = self.context.detection.surroundings
        if not around or around.in_view < self.settings.checks.least_fovea or self.low_confidence:
            return None
        x, y = (
            self.frame.stored_point(*around.place, self.outlines.photo_shape)
            if self.upright
            else around.place
        )
        return round(x, 1), round(y, 1)

    @property
    def stated_eye(self) -> Eye | None:
        """By the user, or by the photo's file."""
        return self.acquisition.eye or self.context.header.eye

    @property
    def pixel_size(self) -> tuple[float, float] | None:
        return self.acquisition.pixel_sides or self.context.header.likely_pixel_size(self.extents[0].height)

    @property
    def vcdr_margin(self) -> float:
        """Half the width of vCDR's 90% interval."""
        return self.settings.vcdr_interval.margin(self.cup_band)

    @property
    def low_confidence(self) -> bool:
        """Whether the locator may have taken something else for the disc."""
        return self.context.detection.confidence < self.settings.checks.least_confidence

    @property
    def quality(self) -> float | None:
        """From 0 to 1: each tenth below 1 stands for an expected shift of 0.01 in vCDR."""
        return self.context.detection.quality

    @property
    def vcdr(self) -> float:
        """The cup's vertical extent over the disc's."""
        disc, cup = self.extents
        return cup.height / disc.height

    @property
    def mask(self) -> np.ndarray:
        """The photo's grid, as bytes: 0 background, 1 rim, 2 cup."""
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
        if self.upright:
            return self.upright.reason
        reasons = reasons_for_review(
            self.outlines,
            crop=self.crop,
            window=self.window,
            detection=self.context.detection,
            appearance=self.appearance,
            anatomy=self.anatomy,
            disc_band=self.disc_band,
            cup_band=self.cup_band,
            limits=self.settings.checks,
            frame=self.frame,
        )
        return "; ".join(reasons)

    @cached_property
    def appearance(self) -> Appearance:
        return Appearance.of(self.crop, self._detection_on_crop())

    @cached_property
    def anatomy(self) -> Anatomy:
        return Anatomy.of(self.crop, self._detection_on_crop())

    @cached_property
    def extents(self) -> tuple[Extent, Extent]:
        """The disc's, and the cup's."""
        return Extent.both(self.outlines, PLAIN if self.upright is None else self.frame)

    def _detection_on_crop(self) -> Window:
        corner = (self.window.x - self.window.side / 2, self.window.y - self.window.side / 2)
        step = self.window.side / len(self.crop)
        return self.context.detection.disc.on_grid(left=corner[0], top=corner[1], step=step)

    @cached_property
    def seen_eye(self) -> Eye | None:
        """The side that the picture shows, if it is clear."""
        if self.upright:
            return self.upright.seen_eye
        if self.low_confidence or self.appearance.blurred or self.frame.is_doubtful:
            return None
        detection = self.context.detection
        if detection.surroundings and detection.surroundings.upside_down > _MAY_BE_UPSIDE_DOWN:
            return None
        if self.fovea and not self.anatomy.on_its_side:
            return "right" if self.fovea[0] < detection.disc.x else "left"
        return self.anatomy.eye(0 if detection.partner else self.context.framing)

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
    """`final` says that the photo was read, so that another try would fail as well."""

    reason: str
    final: bool = False
    status: ClassVar[str] = "failed"

    @classmethod
    def of(cls, error: PhotoError) -> "Failure":
        return cls(str(error), isinstance(error, NoDiscError))


Outcome = Segmentation | Failure
