"""Telling background, rim and cup apart, whichever values or colours a mask gives them."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from cupdisc.core.errors import CupdiscError
from cupdisc.core.outlines import CUP, RIM, largest_component

# Background, rim and cup, for a mask in which neither region lies inside the other.
_USUAL_VALUES = [(0, 1, 2), (255, 128, 0), (0, 128, 255)]
_INSIDE = 0.8  # a cup may reach the disc's edge, and there leaves a gap in the rim
_LEAST_SHARE_IN_ONE_PIECE = 0.9
_SPECK = 0.02  # of the largest piece's area


def label_of_classes(values: np.ndarray, file: Path) -> np.ndarray:
    """The label of a mask with a value for each class. Two values outline the disc alone."""
    codes = _codes(values)
    background = _background(codes)
    marked = _without_specks(codes != background)
    box = _box(marked)
    inner = np.where(marked[box], codes[box], background)
    present = np.unique(inner[marked[box]]).tolist()
    if not present:
        raise CupdiscError(f"{file} is blank: it outlines no disc")
    if len(present) > 2:
        raise CupdiscError(
            f"{file} holds {len(present) + 1} different values, where background, rim and cup need three; "
            "save it without smoothing, in a lossless format such as PNG"
        )
    label = np.zeros(codes.shape, np.uint8)
    label[box] = _whole_disc(marked[box], file)
    if len(present) == 2:
        cup = inner == _cup_value(inner, background, present, file)
        label[box][_without_specks(cup)] = CUP
    return label


def label_of_parts(disc: np.ndarray, cup: np.ndarray, files: Sequence[Path]) -> np.ndarray:
    """The label of a disc and a cup that were saved apart."""
    if not disc.any():
        raise CupdiscError(f"{files[0]} is blank: it outlines no disc")
    label = np.zeros(disc.shape, np.uint8)
    box = _box(disc | cup)
    disc, cup = _whole_disc(disc[box], files[0]), _filled(cup[box])
    if np.count_nonzero(cup) > np.count_nonzero(disc) or 2 * np.sum(cup & disc) < np.sum(cup):
        raise CupdiscError(f"{files[-1]} has a cup that does not lie inside the disc")
    label[box] = np.where(cup & disc, CUP, disc * RIM)
    return label


def marked_region(values: np.ndarray, file: Path) -> np.ndarray:
    """The one region of a mask whose edge may be smoothed."""
    if file.stem.lower().endswith("softmap"):  # Drishti-GS's truth is where all graders agree
        return _codes(values) == 255
    background = np.median(_border(values), axis=0).astype(np.float32)
    distance = np.atleast_3d(np.abs(values - background)).max(axis=2)
    return distance > distance.max() / 2


def _codes(values: np.ndarray) -> np.ndarray:
    """A number for each value or colour. A grey keeps its level."""
    if values.ndim == 2:
        return values
    channels = [values[..., index].astype(np.uint32) for index in range(values.shape[2])]
    varying = [channel for channel in channels[1:] if channel.min() < channel.max()]
    if all(np.array_equal(channel, channels[0]) for channel in varying):
        return channels[0]
    return sum((channel << 8 * index for index, channel in enumerate(channels[1:], 1)), channels[0])


def _border(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _background(codes: np.ndarray) -> float:
    candidates, counts = np.unique(_border(codes), return_counts=True)
    return candidates[counts.argmax()].item()


def _box(region: np.ndarray) -> tuple[slice, slice]:
    left, top, width, height = cv2.boundingRect(np.ascontiguousarray(region).view(np.uint8))
    return slice(top, top + height), slice(left, left + width)


def _filled(region: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.drawContours(np.zeros(region.shape, np.uint8), contours, -1, (1,), cv2.FILLED).view(bool)


def _without_specks(region: np.ndarray) -> np.ndarray:
    """A stray touch of the brush would stretch the region's extents."""
    kept, box = np.zeros_like(region), _box(region)
    if region[box].size:
        _, pieces, statistics, _ = cv2.connectedComponentsWithStats(region[box].astype(np.uint8))
        areas = statistics[:, cv2.CC_STAT_AREA]
        kept[box] = region[box] & (areas >= _SPECK * areas[1:].max())[pieces]
    return kept


def _whole_disc(region: np.ndarray, file: Path) -> np.ndarray:
    """Without holes, since some draw only the rim, or only a line."""
    disc = _filled(region)
    if np.count_nonzero(largest_component(disc)) < _LEAST_SHARE_IN_ONE_PIECE * np.count_nonzero(disc):
        raise CupdiscError(f"{file} marks several separate regions, so it is not clear which is the disc")
    return disc


def _cup_value(codes: np.ndarray, background: float, present: list[float], file: Path) -> float:
    """The value whose region lies inside the other's."""
    first, second = (codes == value for value in present)
    inside = [_share_inside(first, second), _share_inside(second, first)]
    if max(inside) >= _INSIDE > min(inside):
        return present[int(np.argmax(inside))]
    for usual_background, rim, cup in _USUAL_VALUES:
        if (background, {*present}) == (usual_background, {rim, cup}):
            return cup
    raise CupdiscError(
        f"{file} is ambiguous: neither of its two regions lies inside the other, as a cup does"
    )


def _share_inside(region: np.ndarray, other: np.ndarray) -> float:
    hull = cv2.convexHull(cv2.findNonZero(other.astype(np.uint8)))
    return float(cv2.fillConvexPoly(np.zeros(region.shape, np.uint8), hull, (1,))[region].mean())
