"""Outline offsets: how much wider than a model a clinic draws the disc and the cup.

An offset is a distance in disc diameters, positive outward.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from cupdisc.analysis.postprocessing import FAR_OUTSIDE
from cupdisc.core.outlines import Outlines, largest_component

_LEAST_FACTOR, _MOST_FACTOR = 0.5, 2  # so that no offset removes a small cup, or makes much of a speck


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
            y, x = np.argwhere(region).mean(axis=0)
            matrix = cv2.getRotationMatrix2D((x, y), 0, factor)
            channel[:] = cv2.warpAffine(channel, matrix, channel.shape[::-1], borderValue=(FAR_OUTSIDE,))
    return moved


def mean_radii(logits: np.ndarray, threshold: float) -> list[float]:
    """For each channel, the radius of a circle as large as its region."""
    return [_radius(region) for region in _regions(logits, threshold)]


def offsets_between(found: Outlines, truth: Outlines) -> tuple[float, float]:
    """The offsets that give the found disc and cup the true areas. The cup's is NaN if either has none."""
    diameter = 2 * _radius(found.disc)
    disc = (_radius(truth.disc) - _radius(found.disc)) / diameter
    cup = (_radius(truth.cup) - _radius(found.cup)) / diameter
    return disc, cup if truth.cup.any() and found.cup.any() else math.nan


def fit_offset(measured: np.ndarray) -> float:
    """The mean of photos' offsets, shrunk toward zero by the share of it that chance would explain."""
    measured = measured[~np.isnan(measured)]
    if len(measured) < 2 or not measured.mean():
        return 0.0
    chance = measured.var(ddof=1) / len(measured) / measured.mean() ** 2
    return float(measured.mean() * max(1 - chance, 0))


def _regions(logits: np.ndarray, threshold: float) -> list[np.ndarray]:
    return [largest_component(channel > math.log(threshold / (1 - threshold))) for channel in logits]


def _radius(region: np.ndarray) -> float:
    return math.sqrt(np.count_nonzero(region) / math.pi)
