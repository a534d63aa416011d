"""Which photo to label next."""

import random
import time
from collections.abc import Mapping
from itertools import takewhile
from pathlib import Path

from cupdisc.core.errors import PhotoError
from cupdisc.core.fingerprint import fingerprint
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model

_SECONDS_A_REQUEST = 5  # a viewer waits for the answer


class UncertaintySampling:
    """Offers each photo once, those whose outlines the model is least sure of first.

    A large folder is scored over several requests, in a random order.
    """

    def __init__(self) -> None:
        self._uncertainties: dict[str, float] = {}
        self._offered: set[str] = set()

    def next(self, model: Model, photos: Mapping[str, Path]) -> tuple[str, float]:
        """A photo's id, and the model's uncertainty. There must be some photos."""
        version = fingerprint(model.files, model.settings)
        keys = {photo_id: fingerprint([photo], version) for photo_id, photo in photos.items()}
        if self._offered.issuperset(keys.values()):
            self._offered.clear()
        waiting = [photo_id for photo_id in photos if keys[photo_id] not in self._offered]

        unscored = [photo_id for photo_id in waiting if keys[photo_id] not in self._uncertainties]
        random.shuffle(unscored)
        deadline = time.monotonic() + _SECONDS_A_REQUEST
        in_time = takewhile(lambda _: time.monotonic() < deadline, unscored)
        self._uncertainties.update(
            map_in_threads(lambda each: (keys[each], uncertainty(model, photos[each])), in_time)
        )

        chosen = max(waiting, key=lambda photo_id: self._uncertainties.get(keys[photo_id], 0))
        self._offered.add(keys[chosen])
        return chosen, self._uncertainties.get(keys[chosen], 0)


def uncertainty(model: Model, photo: Path) -> float:
    """The widths of the two bands in which the network is unsure. A failed photo comes last, with -1."""
    try:
        result = model.segment(photo)
    except PhotoError:
        return -1
    return result.disc_band.width + result.cup_band.width
