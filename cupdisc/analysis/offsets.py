"""Outline offsets: how much wider than a model a clinic draws the disc and the cup.

An offset is a distance in disc diameters, positive outward.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from cupdisc.analysis.postprocessing import FAR_OUTSIDE
from cupdisc.core.outlines import largest_component

_LEAST_FACTOR, _MOST_FACTOR = 0.5, 2  # so that no offset removes a small cup, or makes much of a speck
_VANISHING_FACTOR = 0.1


def apply_offsets(logits: np.ndarray, offsets: Sequence[float], threshold: float) -> np.ndarray:
    """Scale the (disc, cup) logits, each about its region's centre, to move its mean radius by its offset."""
    if not any(offsets):
        return logits
    regions = _regions(logits, threshold)
    diameter = 2 * _radius(regions[0])
    moved = logits.copy()
    for channel, region, offset in zip(moved, regions, offsets, strict=True):
        if region.any():
            factor = np.clip(1 + offset * diameter / _radius(region), _LEAST_FACTOR, _MOST_FACTOR)
            channel[:] = _scaled_about(region, channel, factor)
    return moved


def scale_region(logits: np.ndarray, factor: float, threshold: float) -> np.ndarray:
    """One channel of logits, scaled about its region's centre."""
    [region] = _regions(logits[np.newaxis], threshold)
    if not region.any() or factor < _VANISHING_FACTOR:
        return np.full_like(logits, FAR_OUTSIDE)
    return _scaled_about(region, logits, factor)


def mean_radii(logits: np.ndarray, threshold: float) -> list[float]:
    """For each channel, the radius of a circle as large as its region."""
    return [_radius(region) for region in _regions(logits, threshold)]


def offset_between(found: np.ndarray, truth: np.ndarray) -> float:
    """The offset that gives a disc the true one's area."""
    return (_radius(truth) - _radius(found)) / (2 * _radius(found))


def fit_offset(measured: np.ndarray) -> float:
    """The mean of photos' offsets, shrunk toward zero by the share of it that chance would explain."""
    if len(measured) < 2 or not measured.mean():
        return 0.0
    chance = measured.var(ddof=1) / len(measured) / measured.mean() ** 2
    return float(measured.mean() * max(1 - chance, 0))


def _scaled_about(region: np.ndarray, logits: np.ndarray, factor: float) -> np.ndarray:
    y, x = np.argwhere(region).mean(axis=0)
    matrix = cv2.getRotationMatrix2D((x, y), 0, factor)
    return cv2.warpAffine(logits, matrix, logits.shape[::-1], borderValue=(FAR_OUTSIDE,))


def _regions(logits: np.ndarray, threshold: float) -> list[np.ndarray]:
    return [largest_component(channel > math.log(threshold / (1 - threshold))) for channel in logits]


def _radius(region: np.ndarray) -> float:
    return math.sqrt(np.count_nonzero(region) / math.pi)
