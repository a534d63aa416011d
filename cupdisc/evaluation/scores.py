"""How close one photo's outlines are to its truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from cupdisc.analysis.measurements import Extent
from cupdisc.core.frame import PLAIN
from cupdisc.core.outlines import CUP, RIM, Outlines
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.labels import LabelSource, read_label


@dataclass(frozen=True)
class Scores:
    """A score that does not exist is NaN: the cup's, when the truth outlines the disc alone,
    and the distance to an outline that was not found.

    A failed photo has no `vcdr`. It counts as 0 in Dice and in `vcdr_error`.

    Attributes:
        disc_distance_px: mean distance from a point of one outline to the other outline, both ways.
        disc_distance_percent: the same, as a percentage of the true disc's height.
        vcdr_coverage: 1 if the true vCDR lies in the photo's 90% interval, and else 0.
    """

    disc_dice: float
    cup_dice: float
    disc_distance_px: float
    cup_distance_px: float
    disc_distance_percent: float
    cup_distance_percent: float
    vcdr: float
    true_vcdr: float
    vcdr_coverage: float = math.nan

    @property
    def vcdr_error(self) -> float:
        return self.true_vcdr if math.isnan(self.vcdr) else abs(self.vcdr_bias)

    @property
    def vcdr_bias(self) -> float:
        return self.vcdr - self.true_vcdr


def label_for(outcome: Outcome, files: Sequence[LabelSource]) -> np.ndarray:
    """The label in `files`, as `read_label` takes them, on the grid of an outcome's photo."""
    return read_label(files, outcome.outlines.photo_shape if isinstance(outcome, Segmentation) else None)


def score(outcome: Outcome, label: np.ndarray, *, no_cup: bool = False) -> Scores:
    """Score an outcome against a label of the same photo: 0 background, 1 rim, 2 cup.

    With `no_cup`, the true vCDR is 0, and the cup's Dice is 1 if none was found.
    """
    truth = Outlines.of_mask(label)
    true_disc, true_cup = Extent.both(truth, outcome.frame if isinstance(outcome, Segmentation) else PLAIN)
    has_cup = no_cup or truth.cup.any()
    true_vcdr = true_cup.height / true_disc.height if has_cup else math.nan
    coverage = math.nan
    disc_dice, cup_dice, disc_distance, cup_distance, vcdr = 0.0, 0.0, math.nan, math.nan, math.nan
    if isinstance(outcome, Segmentation):
        found = outcome.outlines
        beneath = label[found.box]
        disc_dice = _dice(found.disc, truth.disc, overlap=found.disc & (beneath >= RIM))
        cup_dice = _dice(found.cup, truth.cup, overlap=found.cup & (beneath == CUP))
        disc_distance, cup_distance = map(_surface_distance, found.contours, truth.contours)
        vcdr = outcome.vcdr
        coverage = float(abs(vcdr - true_vcdr) <= outcome.vcdr_margin) if has_cup else math.nan
    return Scores(
        disc_dice=disc_dice,
        cup_dice=cup_dice if has_cup else math.nan,
        disc_distance_px=disc_distance,
        cup_distance_px=cup_distance,
        disc_distance_percent=100 * disc_distance / true_disc.height,
        cup_distance_percent=100 * cup_distance / true_disc.height,
        vcdr=vcdr,
        true_vcdr=true_vcdr,
        vcdr_coverage=coverage,
    )


def _dice(first: np.ndarray, second: np.ndarray, *, overlap: np.ndarray) -> float:
    both = np.count_nonzero(first) + np.count_nonzero(second)
    return float(2 * np.count_nonzero(overlap) / both) if both else 1.0


def _surface_distance(first: np.ndarray, second: np.ndarray) -> float:
    if not len(first) or not len(second):
        return math.nan
    return float(np.concatenate([KDTree(first).query(second)[0], KDTree(second).query(first)[0]]).mean())
