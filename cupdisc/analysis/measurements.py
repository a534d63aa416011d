"""The numbers made from a pair of outlines. docs/measurements.md defines each."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from cupdisc.analysis.rim import RimProfile, clock_hour
from cupdisc.core.acquisition import Eye
from cupdisc.core.frame import PLAIN, Frame
from cupdisc.core.geometry import Point
from cupdisc.core.outlines import Outlines, largest_contour

# In disc diameters. Between two photos of one eye, a difference of two quadrants moves by about this.
_RIM_NOISE = 0.02
_RULES = {
    "isnt_rule": ("inferior", "superior", "nasal", "temporal"),
    "ist_rule": ("inferior", "superior", "temporal"),
    "is_rule": ("inferior", "superior"),
}
_ROUND = 0.97  # an ovality from which a disc has no long axis to speak of


@dataclass(frozen=True)
class Measurements:
    """Ratios of cup to disc, and sizes and positions on the upright photo.

    A value is None where it needs the eye's side, the pixel size or a cup, and that is lacking.

    Attributes:
        vcdr: the cup's vertical extent over the disc's.
        vcdr_low, vcdr_high: a 90% interval for the vCDR that a grader's outlines would give.
        hcdr, area_cdr: the ratios of horizontal extents, and of areas.
        disc_x_px, disc_y_px: the middle of the disc's extents, from the photo's top left corner.
        rim_superior_px: the rim's mean width in that quadrant, along rays from the disc's centre.
        narrowest_rim_ratio: the least width of the rim, over the disc's diameter along the same line.
        narrowest_rim_clock_hour: where that is. In both eyes 12 is superior, and 3 nasal.
        isnt_rule: whether the rim's widths fall in the order inferior, superior, nasal, temporal.
            None where a difference that would decide is within the noise. `ist_rule` and `is_rule` are
            the same for fewer quadrants.
        disc_fovea_distance_dd: from the disc's centre, in means of the disc's height and width.
        disc_fovea_angle_deg: of that line to the horizontal; positive where the fovea is the lower.
        disc_ovality: the short axis of the disc's best ellipse over the long one.
        disc_axis_deg, disc_torsion_deg: how far that one's top leans toward the temple: from the vertical,
            and from the perpendicular of the line to the fovea.
        rim_clock_dd: the rim's mean width at 1 to 12 o'clock, in disc diameters.
        rim_fovea_clock_dd: the same with 9 o'clock toward the fovea.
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
    cup_x_px: float | None
    cup_y_px: float | None
    disc_area_px: int
    cup_area_px: int
    rim_area_px: int
    vcdr_low: float | None
    vcdr_high: float | None
    eye: Eye | None
    narrowest_rim_ratio: float
    narrowest_rim_clock_hour: int | None
    isnt_rule: bool | None
    rim_inferior_px: float
    rim_superior_px: float
    rim_nasal_px: float | None = None
    rim_temporal_px: float | None = None
    disc_height_mm: float | None = None
    disc_width_mm: float | None = None
    cup_height_mm: float | None = None
    cup_width_mm: float | None = None
    disc_area_mm2: float | None = None
    cup_area_mm2: float | None = None
    rim_area_mm2: float | None = None
    rim_inferior_mm: float | None = None
    rim_superior_mm: float | None = None
    rim_nasal_mm: float | None = None
    rim_temporal_mm: float | None = None
    fovea_x_px: float | None = None
    fovea_y_px: float | None = None
    disc_fovea_distance_dd: float | None = None
    disc_fovea_angle_deg: float | None = None
    ist_rule: bool | None = None
    is_rule: bool | None = None
    disc_ovality: float | None = None
    disc_axis_deg: float | None = None
    disc_torsion_deg: float | None = None
    rim_clock_dd: tuple[float, ...] | None = None
    rim_fovea_clock_dd: tuple[float, ...] | None = None


@dataclass(frozen=True)
class Extent:
    """The upright size of a region, in pixels, and the middle of its box on the photo."""

    x: float
    y: float
    width: int
    height: int
    area: int

    @classmethod
    def both(cls, outlines: Outlines, frame: Frame = PLAIN) -> tuple["Extent", "Extent"]:
        """The disc's, and the cup's."""

        def extent(region: np.ndarray) -> Extent:
            left, top, width, height = cv2.boundingRect(region.view(np.uint8))
            x, y = outlines.left + left + width / 2, outlines.top + top + height / 2
            width, height = (height, width) if frame.transposed else (width, height)
            return cls(x, y, width, height, int(np.count_nonzero(region)))

        return extent(outlines.disc), extent(outlines.cup)


def measure(
    outlines: Outlines,
    *,
    frame: Frame = PLAIN,
    fovea: Point | None = None,
    eye: Eye | None = None,
    pixel_size: tuple[float, float] | None = None,
    vcdr_margin: float | None = None,
) -> Measurements:
    """`pixel_size` is a pixel's width and height in millimetres."""
    disc, cup = Extent.both(outlines, frame)
    vcdr = cup.height / disc.height
    rim = RimProfile.of(outlines, frame)
    narrowest, degrees = rim.narrowest()
    diameter = (disc.width + disc.height * frame.aspect) / 2
    to_fovea = _from_disc_to(fovea, disc, frame, diameter) if fovea else {}
    angle = to_fovea.get("disc_fovea_angle_deg")
    return Measurements(
        vcdr=vcdr,
        hcdr=cup.width / disc.width,
        area_cdr=cup.area / disc.area,
        disc_x_px=disc.x,
        disc_y_px=disc.y,
        cup_x_px=cup.x if cup.area else None,
        cup_y_px=cup.y if cup.area else None,
        vcdr_low=None if vcdr_margin is None else max(vcdr - vcdr_margin, 0.0),
        vcdr_high=None if vcdr_margin is None else min(vcdr + vcdr_margin, 1.0),
        eye=eye,
        narrowest_rim_ratio=narrowest,
        narrowest_rim_clock_hour=clock_hour(degrees, eye) if eye and cup.area else None,
        **_rules(
            {
                name: width / diameter
                for name, width in rim.quadrants(eye, (1, frame.aspect)).items()
                if cup.area
            }
        ),
        **_shape(outlines, frame, eye, angle),
        rim_clock_dd=rim.clock_hours(eye, diameter) if eye else None,
        rim_fovea_clock_dd=rim.clock_hours(eye, diameter, angle) if eye and angle is not None else None,
        **_sizes(disc, cup, rim.quadrants(eye), (1, 1), "px", "px"),
        **(_sizes(disc, cup, rim.quadrants(eye, pixel_size), pixel_size, "mm", "mm2") if pixel_size else {}),
        **to_fovea,
    )


def _from_disc_to(fovea: Point, disc: Extent, frame: Frame, diameter: float) -> dict[str, Any]:
    across, down = frame.upright_sides((fovea[0] - disc.x, fovea[1] - disc.y))
    down *= -frame.aspect if frame.flip_y else frame.aspect
    return {
        "fovea_x_px": fovea[0],
        "fovea_y_px": fovea[1],
        "disc_fovea_distance_dd": math.hypot(across, down) / diameter,
        "disc_fovea_angle_deg": math.degrees(math.atan2(down, abs(across))),
    }


def _rules(widths: dict[str, float]) -> dict[str, Any]:
    def verdict(order: tuple[str, ...]) -> bool | None:
        if not widths.keys() >= set(order):
            return None
        least = min(widths[wider] - widths[narrower] for wider, narrower in pairwise(order))
        return least > 0 if abs(least) > _RIM_NOISE else None

    return {name: verdict(order) for name, order in _RULES.items()}


def _shape(outlines: Outlines, frame: Frame, eye: Eye | None, fovea_angle: float | None) -> dict[str, Any]:
    moments = cv2.moments(largest_contour(frame.turned(outlines.disc)))
    across, both, down = moments["mu20"], moments["mu11"] * frame.aspect, moments["mu02"] * frame.aspect**2
    mean, spread = (across + down) / 2, math.hypot((across - down) / 2, both)
    ovality = math.sqrt(max(mean - spread, 0) / (mean + spread)) if mean else 1.0
    if not eye or ovality >= _ROUND:
        return {"disc_ovality": ovality}
    # The temple is on the left of a right eye's picture.
    axis = math.degrees(math.atan2(2 * both, down - across) / 2) * (1 if eye == "right" else -1)
    torsion = None if fovea_angle is None else (axis - fovea_angle + 90) % 180 - 90
    return {"disc_ovality": ovality, "disc_axis_deg": axis, "disc_torsion_deg": torsion}


def _sizes(
    disc: Extent, cup: Extent, rim: dict[str, float], pixel: tuple[float, float], unit: str, area_unit: str
) -> dict[str, Any]:
    sizes = {f"rim_{quadrant}_{unit}": width for quadrant, width in rim.items()}
    sizes[f"rim_area_{area_unit}"] = (disc.area - cup.area) * pixel[0] * pixel[1]
    for name, part in (("disc", disc), ("cup", cup)):
        sizes[f"{name}_width_{unit}"] = part.width * pixel[0]
        sizes[f"{name}_height_{unit}"] = part.height * pixel[1]
        sizes[f"{name}_area_{area_unit}"] = part.area * pixel[0] * pixel[1]
    return sizes
