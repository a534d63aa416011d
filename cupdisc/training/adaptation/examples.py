"""The clinic's outlines, beside what the starting model makes of the same photos."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cupdisc.analysis.spread import Cup, spread_over
from cupdisc.core.errors import PhotoError
from cupdisc.core.outlines import CUP
from cupdisc.core.threads import map_in_threads
from cupdisc.evaluation.scores import score
from cupdisc.evaluation.summary import FOUND_DICE
from cupdisc.inference.model import Model
from cupdisc.inference.pipeline import DiscCrop
from cupdisc.io.cases import Case
from cupdisc.io.labels import read_label

_GAP = 0.04  # in vCDR. An accepted outline trains only where no other is this near


@dataclass(frozen=True, eq=False)
class Example:
    """
    Attributes:
        vcdr: the starting model's.
        tells_cup: the label has a cup, or says that there is none.
        judges: a person drew it. A model's own outline can neither show its error nor fit its interval.
    """

    case: Case
    crop: DiscCrop
    vcdr: float
    tells_cup: bool
    judges: bool

    @property
    def label(self) -> np.ndarray:
        return read_label(self.case.labels, None)


def read_examples(model: Model, cases: Sequence[Case]) -> tuple[list[Example], list[Case]]:
    """Those to learn from, and the cases whose label is not where the model finds the disc.

    Accepted outlines would outvote the corrected ones, so they only fill the gaps between those.
    """

    def example_of(case: Case) -> Example | None:
        try:
            found = model.outline(crop := model.crop(case.photo))
        except PhotoError:
            return None
        label = read_label(case.labels, None)
        if score(found, label).disc_dice < FOUND_DICE:
            return None
        is_models = case.accepted or np.array_equal(label, found.mask)
        return Example(case, crop, found.vcdr, case.no_cup or label.max() == CUP, not is_models)

    read = list(map_in_threads(example_of, cases))
    drawn, accepted = ([each for each in read if each and each.judges == flag] for flag in (True, False))
    taken = [Cup(each.vcdr, each.case.patient) for each in drawn if each.tells_cup]
    cups = [Cup(each.vcdr, each.case.patient) for each in accepted]
    fillers = [accepted[index] for index in spread_over(cups, len(drawn), taken=taken, gap=_GAP)]
    return [*drawn, *fillers], [case for case, each in zip(cases, read, strict=True) if not each]
