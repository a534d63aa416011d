"""Learning a clinic's habit without training: an offset for the disc, and a curve for the cup."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cupdisc.analysis.cup_curve import CupCurve, fit_shift
from cupdisc.analysis.measurements import Extent
from cupdisc.analysis.offsets import fit_offset, offset_between
from cupdisc.core.frame import Frame
from cupdisc.core.outlines import Outlines
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model
from cupdisc.inference.settings import Settings
from cupdisc.training.adaptation.coverage import REACH, Coverage
from cupdisc.training.adaptation.examples import Example

_KNOTS = 9


class Corrections:
    """Fits settings for a model to any part of the examples. What that model already corrects stays."""

    def __init__(self, model: Model, examples: Sequence[Example], coverage: Coverage | None) -> None:
        self.settings, self.coverage = model.settings, coverage

        def compare(example: Example) -> tuple[float, float, float]:
            found, truth = model.outline(example.crop).outlines, Outlines.of_mask(example.label)
            frame = example.crop.context.header.frame
            (vcdr, by_area), (true_vcdr, true_by_area) = _ratios(found, frame), _ratios(truth, frame)
            # The height is what counts, and the area scatters less.
            shift = (true_vcdr - vcdr + (true_by_area - by_area) * (vcdr / by_area if by_area else 1)) / 2
            return offset_between(found.disc, truth.disc), vcdr, shift

        self._measured = dict(zip(examples, map_in_threads(compare, examples), strict=True))

    def of_disc(self, examples: Sequence[Example]) -> Settings:
        """Each cup keeps its vCDR. Where no outline shows a cup, it keeps its size."""
        return self._settings(examples, self.settings.cup_curve)

    def of_both(self, examples: Sequence[Example]) -> Settings:
        cups = [self._measured[each][1:] for each in examples if each.tells_cup]
        if not (cups and (coverage := self.coverage)):
            return self.of_disc(examples)
        low, high, before = coverage.low, coverage.high, self.settings.cup_curve
        shift = fit_shift(*np.array(cups).T)
        knots = np.array([0.2, low - REACH, *np.linspace(low, high, _KNOTS), high + REACH, 0.9])
        found = np.union1d(np.interp(knots, before.drawn, before.found), before.found)
        vcdr = before(found)
        share, at_edge = coverage.share(vcdr), shift(edge := vcdr.clip(low, high))
        # Out of reach a cup keeps its vCDR or, as far as the outlines speak for that, its size in a new disc.
        same_size = 1 / (1 + 2 * self._disc_offset(examples)) - 1
        beyond = vcdr * np.clip(at_edge / edge.clip(REACH), min(same_size, 0), max(same_size, 0))
        drawn = (vcdr + share * at_edge + (1 - share) * beyond).clip(0, 1)
        inside = (low <= vcdr) & (vcdr <= high)
        drawn[inside] = np.maximum.accumulate(drawn[inside])  # a larger cup stays the larger
        return self._settings(examples, CupCurve(found.tolist(), [0, *drawn[1:]]))

    def _disc_offset(self, examples: Sequence[Example]) -> float:
        offsets = [self._measured[each][0] for each in examples if each.judges]
        return 0 if self.settings.disc_model else fit_offset(np.array(offsets))

    def _settings(self, examples: Sequence[Example], curve: CupCurve) -> Settings:
        """With the disc's offset, and a curve that gives its vCDR in spite of that."""
        settings, disc_factor = self.settings, 1 + 2 * self._disc_offset(examples)
        if self.coverage:
            curve = CupCurve([each / disc_factor for each in curve.found], curve.drawn)
        total = ((1 + 2 * settings.disc_offset) * disc_factor - 1) / 2
        return replace(settings, disc_offset=round(total, 4), cup_curve=curve)


def _ratios(outlines: Outlines, frame: Frame) -> tuple[float, float]:
    """Of cup to disc: in height, and in the root of the area."""
    disc, cup = Extent.both(outlines, frame)
    return cup.height / disc.height, math.sqrt(cup.area / disc.area)
