"""Finding the disc's centre and size, whatever share of the picture it fills."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from cupdisc.errors import PhotoError
from cupdisc.files import PathLike
from cupdisc.geometry import Window, enclose
from cupdisc.photo import Photo, is_grey
from cupdisc.quality import has_fundus_colours, why_no_disc
from cupdisc.runtime import Network, OnnxNetwork
from cupdisc.settings import Settings

CLOSE_UP_SCALE = 2.5  # side of a close-up, in disc diameters
_MOST_CANDIDATES = 3
_MOST_CLOSE_UPS = 3
_CANDIDATE_LEVEL = 0.1  # low, since the close-up decides
_EVIDENT = 0.9  # a confidence that needs no cross-check
_CONVINCING = 0.7  # a confidence that ends the search
_CHECK_ANGLES = (math.pi / 2, math.pi, -math.pi / 2)
_TWIN_LIKENESS = 0.7
_LEAST_DIAMETER = 12  # pixels of the photo


@dataclass(frozen=True)
class Sighting:
    """`disc` is a window whose side is the disc's longest diameter. A stereo pair's left disc `has_twin`."""

    disc: Window
    confidence: float
    has_twin: bool = False

    @property
    def doubtful(self) -> bool:
        return self.confidence < _CONVINCING


def _search_views(shape: tuple[int, int]) -> list[Window]:
    """The whole picture; a step back, for a disc that fills it; then parts, for a wide field's tiny disc."""
    whole = Window.around(shape)
    side = 0.55 * whole.side
    reach_x, reach_y = (max(length - side, 0) / 2 for length in shape[::-1])
    corners = [(0, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]
    parts = [Window(whole.x + x * reach_x, whole.y + y * reach_y, side) for x, y in corners]
    return list(dict.fromkeys([whole, whole.widened(1.6), *parts]))


def _likeness(photo: Photo, disc: Window, place: Window) -> float:
    """The best correlation of a disc's thumbnail with what lies about a place: quicker than a close-up."""
    thumbnail, around = photo.crop(disc.widened(1.5), 24), photo.crop(place.widened(3), 48)
    return float(cv2.matchTemplate(around[..., 1], thumbnail[..., 1], cv2.TM_CCOEFF_NORMED).max())


@dataclass(frozen=True)
class Locator:
    """Looks at the whole picture for candidates, then at a close-up of each.

    A close-up shows every disc at the same scale, which gives a precise size, and shows the
    vessels that tell a disc from a bright lesion. Further views are searched only while in doubt.
    """

    network: Network
    size: int
    threshold: float

    @classmethod
    def of_bundle(cls, bundle_root: PathLike) -> "Locator":
        settings = Settings.read(bundle_root)
        network = OnnxNetwork(Path(bundle_root, "models", "locator.onnx"))
        return cls(network, settings.locator_size, settings.locator_threshold)

    def __call__(self, photo: Photo) -> Sighting:
        best = self.best_sighting(photo)
        foreign = best and best.doubtful and not is_grey(photo.pixels) and not has_fundus_colours(photo)
        if best is None or best.confidence < self.threshold or foreign:
            raise PhotoError(why_no_disc(photo))
        return best

    def best_sighting(self, photo: Photo) -> Sighting | None:
        sightings: list[Sighting] = []
        for index, view in enumerate(_search_views(photo.shape)):
            for candidate in self._look(photo, view, _CANDIDATE_LEVEL):
                if sighting := self._close_in(photo, candidate):
                    first_look = candidate.confidence if index == 0 else 0
                    sightings.append(self._cross_check(photo, sighting, first_look))
            # Without colour, a wider search finds too many round things that pass for a disc.
            if any(not sighting.doubtful for sighting in sightings) or is_grey(photo.pixels):
                break
        best = max(sightings, key=lambda sighting: sighting.confidence, default=None)
        if best and (twin := self._twin(photo, best, sightings)):
            return replace(min(best, twin, key=lambda sighting: sighting.disc.x), has_twin=True)
        return best

    def _twin(self, photo: Photo, best: Sighting, others: list[Sighting]) -> Sighting | None:
        """A second disc of about the same size, among those seen, or else half a picture away."""

        def is_twin(other: Sighting) -> bool:
            apart = math.dist((other.disc.x, other.disc.y), (best.disc.x, best.disc.y)) > best.disc.side
            return apart and not other.doubtful and 2 / 3 < other.disc.side / best.disc.side < 3 / 2

        if twin := next(filter(is_twin, others), None):
            return twin
        width = photo.shape[1]
        across = replace(best.disc, x=(best.disc.x + width / 2) % width)
        if width > 2 * best.disc.side and _likeness(photo, best.disc, across) > _TWIN_LIKENESS:
            other = self._close_in(photo, Sighting(across, 0))
            return other if other and is_twin(other) else None
        return None

    def _close_in(self, photo: Photo, sighting: Sighting) -> Sighting | None:
        for _ in range(_MOST_CLOSE_UPS):
            closer = self._close_up(photo, sighting.disc)
            if closer is None or closer.disc.side < _LEAST_DIAMETER:
                return None
            if closer.disc.agrees_with(sighting.disc):
                return closer
            sighting = closer
        return sighting

    def _cross_check(self, photo: Photo, sighting: Sighting, first_look: float) -> Sighting:
        """Average the confidence with turned close-ups, which a chance likeness does not survive."""
        if min(first_look, sighting.confidence) >= _EVIDENT:
            return sighting
        turned = (self._close_up(photo, replace(sighting.disc, angle=angle)) for angle in _CHECK_ANGLES)
        confirmed = sum(
            other.confidence for other in turned if other and other.disc.agrees_with(sighting.disc)
        )
        return Sighting(
            sighting.disc, (first_look + sighting.confidence + confirmed) / (2 + len(_CHECK_ANGLES))
        )

    def _close_up(self, photo: Photo, disc: Window) -> Sighting | None:
        return next(iter(self._look(photo, disc.widened(CLOSE_UP_SCALE), 0.5)), None)

    def _look(self, photo: Photo, view: Window, level: float) -> list[Sighting]:
        """The regions of a view whose probability passes `level`, the strongest first."""
        [logits] = self.network(photo.crop(view, self.size))
        above = logits > math.log(level / (1 - level))
        left, top, width, height = cv2.boundingRect(above.view(np.uint8))
        if not width:
            return []
        box = np.s_[top : top + height, left : left + width]
        probability = 0.5 + 0.5 * np.tanh(logits[box] / 2)
        count, regions = cv2.connectedComponents(above[box].astype(np.uint8))
        strengths = np.bincount(regions.ravel(), weights=probability.ravel() ** 2, minlength=count)
        sightings = []
        for index in np.argsort(-strengths[1:])[:_MOST_CANDIDATES] + 1:
            region = regions == index
            core = region & (probability > probability[region].max() / 2)
            disc = view.from_crop(enclose(core).on_grid(left=-left, top=-top), self.size)
            sightings.append(Sighting(disc, float(probability[core].mean())))
        return sightings
