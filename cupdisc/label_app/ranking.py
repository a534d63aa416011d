"""Which photo to label next."""

import random
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from cupdisc.analysis.spread import Cup, spread_over
from cupdisc.core.errors import PhotoError
from cupdisc.core.fingerprint import fingerprint
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model

_SECONDS_A_REQUEST = 5  # a viewer waits for the answer


@dataclass(frozen=True)
class Estimate:
    """`uncertainty` is the widths of the two bands in which the network is unsure; -1 for a failed photo."""

    uncertainty: float = 0
    vcdr: float | None = None
    is_ok: bool = False

    @classmethod
    def of(cls, model: Model, photo: Path) -> "Estimate":
        try:
            result = model.segment(photo)
        except PhotoError:
            return cls(-1)
        return cls(result.disc_band.width + result.cup_band.width, result.vcdr, not result.reason)


# Gives the id of the next photo, from the estimates of those that wait, and of those labelled or offered.
Rule = Callable[[Mapping[str, Estimate], Mapping[str, Estimate]], str]


def least_sure(waiting: Mapping[str, Estimate], passed: Mapping[str, Estimate]) -> str:
    return max(waiting, key=lambda photo_id: waiting[photo_id].uncertainty)


def widest_gap(patient_of: Callable[[str], str]) -> Rule:
    """The choice of `cupdisc suggest`. Photos that are not ok come last."""

    def rule(waiting: Mapping[str, Estimate], passed: Mapping[str, Estimate]) -> str:
        def cups(estimates: Mapping[str, Estimate]) -> dict[str, Cup]:
            known = ((photo_id, each.vcdr) for photo_id, each in estimates.items())
            return {key: Cup(vcdr, patient_of(key) or (key,)) for key, vcdr in known if vcdr is not None}

        if not (gradable := cups({photo_id: each for photo_id, each in waiting.items() if each.is_ok})):
            return least_sure(waiting, passed)
        [index] = spread_over(list(gradable.values()), 1, taken=list(cups(passed).values()))
        return list(gradable)[index]

    return rule


class Offers:
    """Offers each photo once before any comes again.

    A large folder is scored over several requests, in a random order.
    """

    def __init__(self) -> None:
        self._estimates: dict[str, Estimate] = {}
        self._offered: set[str] = set()

    def next(
        self, rule: Rule, model: Model, photos: Mapping[str, Path], labelled: Collection[str] = ()
    ) -> tuple[str, Estimate]:
        """There must be some photos that are not labelled."""
        version = fingerprint(model.files, model.settings)
        keys = {photo_id: fingerprint([photo], version) for photo_id, photo in photos.items()}
        unlabelled = [photo_id for photo_id in photos if photo_id not in labelled]
        if self._offered.issuperset(keys[photo_id] for photo_id in unlabelled):
            self._offered.clear()

        unscored = [photo_id for photo_id in photos if keys[photo_id] not in self._estimates]
        unscored.sort(key=lambda photo_id: (photo_id not in labelled, random.random()))
        deadline = time.monotonic() + _SECONDS_A_REQUEST
        in_time = takewhile(lambda _: time.monotonic() < deadline, unscored)
        self._estimates.update(
            map_in_threads(lambda each: (keys[each], Estimate.of(model, photos[each])), in_time)
        )

        passed = {photo_id: self._estimates.get(key, Estimate()) for photo_id, key in keys.items()}
        waiting = {each: passed.pop(each) for each in unlabelled if keys[each] not in self._offered}
        chosen = rule(waiting, passed)
        self._offered.add(keys[chosen])
        return chosen, waiting[chosen]
