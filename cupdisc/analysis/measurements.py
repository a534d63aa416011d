"""The numbers made from a pair of outlines. docs/measurements.md defines each."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from cupdisc.analysis.rim import RimProfile, clock_hour
from cupdisc.core.acquisition import Eye
from cupdisc.core.frame import PLAIN, Frame
from cupdisc.core.geometry import Point
from cupdisc.core.outlines import Outlines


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
        disc_fovea_distance_dd: from the disc's centre, in means of the disc's height and width.
        disc_fovea_angle_deg: of that line to the horizontal; positive where the fovea is the lower.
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
    widths = rim.quadrants(eye, pixel_size or (1, frame.aspect))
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
        isnt_rule=_follows_isnt(widths) if eye and cup.area else None,
        **_sizes(disc, cup, rim.quadrants(eye), (1, 1), "px", "px"),
        **(_sizes(disc, cup, widths, pixel_size, "mm", "mm2") if pixel_size else {}),
        **(_from_disc_to(fovea, disc, frame) if fovea else {}),
    )


def _from_disc_to(fovea: Point, disc: Extent, frame: Frame) -> dict[str, Any]:
    across, down = frame.upright_sides((fovea[0] - disc.x, fovea[1] - disc.y))
    down *= -frame.aspect if frame.flip_y else frame.aspect
    return {
        "fovea_x_px": fovea[0],
        "fovea_y_px": fovea[1],
        "disc_fovea_distance_dd": 2 * math.hypot(across, down) / (disc.width + disc.height * frame.aspect),
        "disc_fovea_angle_deg": math.degrees(math.atan2(down, abs(across))),
    }


def _follows_isnt(widths: dict[str, float]) -> bool:
    return widths["inferior"] >= widths["superior"] >= widths["nasal"] >= widths["temporal"]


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
