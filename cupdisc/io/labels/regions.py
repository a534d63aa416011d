"""From the marks that a person has made to the region that they meant: painted, or drawn as a line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

_SPECK = 0.02  # of the largest piece's area, each with its hollows filled
# In diameters of the region.
_WIDEST_LINE = {"disc": 0.05, "cup": 0.15}
_WIDEST_CRACK, _WIDEST_TAIL = 0.12, 0.04
_WIDEST_LINE_PX = 8
_WIDEST_GAP, _MOST_MISSING = 25, 90  # degrees of a line
_LEAST_SOLIDITY = 0.75
_LEAST_CUP = 0.01  # of the disc's area, for a mark of the disc's own colour


class UnclearError(Exception):
    """Its text follows the file's name."""


def box_of(region: np.ndarray) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(region).view(np.uint8))
    return slice(top, top + height), slice(left, left + width)


def hull_of(region: np.ndarray) -> np.ndarray:
    corners = cv2.convexHull(np.concatenate(_contours(region)))
    return cv2.fillConvexPoly(np.zeros(region.shape, np.uint8), corners, (1,)).view(bool)


def without_specks(marks: np.ndarray, *, least_area: float | None = None) -> np.ndarray:
    """A stray touch of the brush would stretch the region's extents."""
    contours = _contours(marks)
    areas = [_area(cv2.convexHull(contour)) for contour in contours]
    least = _SPECK * max(areas, default=0) if least_area is None else least_area
    kept = [contour for contour, area in zip(contours, areas, strict=True) if area >= least]
    if least_area is None and _length(contours) > 2 * _length(kept):
        raise UnclearError("has many small marks, as a dotted line has; join them, or erase them")
    return marks if len(kept) == len(contours) else marks & _filled(marks.shape, kept)


@dataclass(frozen=True)
class Region:
    """
    Attributes:
        whole: to the marks' outer edge, without holes.
        line_width: 0 where the marks are painted, and no line.
        inner: the marks that lie apart inside it, unless they are only specks.
        is_divided: lines run through it.
    """

    whole: np.ndarray
    line_width: float
    inner: np.ndarray
    is_divided: bool

    @classmethod
    def of(cls, marks: np.ndarray, part: str) -> "Region":
        """The one region that some marks cover or enclose. `part` is `disc` or `cup`."""
        box = box_of(kept := without_specks(marks))
        margin = max(marks[box].shape) // 8 + 2
        found = _region_of(np.pad(kept[box], margin), np.pad(marks[box], margin), part)
        whole, inner = np.zeros_like(marks), np.zeros_like(marks)
        whole[box], inner[box] = (each[margin:-margin, margin:-margin] for each in (found.whole, found.inner))
        return replace(found, whole=whole, inner=inner)

    def to_the_middle(self) -> np.ndarray:
        """Of its line, which is where a person means the edge to be."""
        if (inset := round((self.line_width - 1.2) / 2)) < 1:
            return self.whole
        return _depth(np.pad(self.whole, 1))[1:-1, 1:-1] > inset


def _region_of(marks: np.ndarray, with_specks: np.ndarray, part: str) -> Region:
    hull = hull_of(marks)
    diameter = 2 * math.sqrt(np.count_nonzero(hull) / math.pi)
    # The dashes of a line are no specks.
    _, pieces = cv2.connectedComponents((with_specks & hull).view(np.uint8))
    at_the_edge = np.unique(pieces[hull & (_depth(hull) <= max(2, _WIDEST_TAIL * diameter))])
    outer = np.isin(pieces, at_the_edge[at_the_edge > 0])
    region = _filled(marks.shape, _contours(outer))
    line_width = _line_width(outer, hull, max(_WIDEST_LINE[part] * diameter, _WIDEST_LINE_PX))
    if line_width and np.count_nonzero(region) < _LEAST_SOLIDITY * np.count_nonzero(hull):
        region = _closed(outer, part)
    elif not line_width:
        region = _filled(marks.shape, _contours(marks))
        if len(_contours(region)) > 1 and len(_contours(_depth(~region) <= _WIDEST_CRACK * diameter / 2)) > 1:
            raise UnclearError(f"marks several separate regions, so it is not clear which is the {part}")
    region = _without_tails(region, max(_WIDEST_TAIL * diameter, 2 * line_width))
    area = np.count_nonzero(region)
    if part == "disc" and area < _LEAST_SOLIDITY * np.count_nonzero(hull_of(region)):
        raise UnclearError("has a disc that is far from round, as a rim alone or an open line is; fill it")
    inner = with_specks & region & ~outer
    inner &= without_specks(inner, least_area=_LEAST_CUP * area).any()
    hollows = cv2.connectedComponentsWithStats((region & ~outer).view(np.uint8), connectivity=4)[2][1:]
    is_divided = np.sum(hollows[:, cv2.CC_STAT_AREA] >= _SPECK * area) > 1
    return Region(region, line_width, inner, bool(line_width and is_divided))


def _line_width(marks: np.ndarray, hull: np.ndarray, widest: float) -> float:
    if np.count_nonzero(marks) > 0.7 * np.count_nonzero(hull):
        return 0
    edges, _ = cv2.findContours(marks.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    width = 2 * np.count_nonzero(marks) / max(_length(edges), 1)
    return width if width <= widest and _depth(marks).max() <= widest else 0


def _closed(line: np.ndarray, part: str) -> np.ndarray:
    """The inside of a line whose gaps are small."""
    points = np.argwhere(line)[:, ::-1]
    offsets = points - (points.min(axis=0) + points.max(axis=0)) / 2
    degrees = np.degrees(np.arctan2(*offsets.T))
    gaps = np.diff(np.sort(degrees), append=degrees.min() + 360)
    if gaps.max() > _WIDEST_GAP or gaps[gaps > 5].sum() > _MOST_MISSING:
        raise UnclearError(f"has a line around the {part} with a wide gap; close it")
    # The outermost point in each direction.
    order = np.lexsort((-np.hypot(*offsets.T), sectors := degrees // 4))
    corners = points[order[np.unique(sectors[order], return_index=True)[1]]]
    inside = cv2.fillPoly(line.astype(np.uint8), [corners.astype(np.int32)], (1,))
    return _filled(line.shape, _contours(inside.view(bool)))


def _without_tails(region: np.ndarray, width: float) -> np.ndarray:
    """A line runs on past its start, or a brush slips. A region with no such tail keeps every pixel."""
    reach = max(width / 2, 1)
    from_core = _depth(_depth(region) <= reach)
    if not (from_core == 0).any() or not (region & (from_core > 3 * reach + 2)).any():
        return region
    return region & (from_core <= reach + 1)


def _contours(region: np.ndarray) -> list[np.ndarray]:
    return list(cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])


def _length(contours: Sequence[np.ndarray]) -> float:
    return sum(cv2.arcLength(contour, closed=True) for contour in contours)


def _area(contour: np.ndarray) -> float:
    """In whole pixels."""
    return cv2.contourArea(contour) + _length([contour]) / 2 + 1


def _filled(shape: tuple[int, ...], contours: list[np.ndarray]) -> np.ndarray:
    return cv2.drawContours(np.zeros(shape, np.uint8), contours, -1, (1,), cv2.FILLED).view(bool)


def _depth(region: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the nearest one outside."""
    return cv2.distanceTransform(region.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
