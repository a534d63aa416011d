"""Finding the disc's centre and size, whatever share of the picture it fills."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from cupdisc.errors import PhotoError
from cupdisc.files import PathLike
from cupdisc.geometry import Window, enclose
from cupdisc.photo import Photo
from cupdisc.runtime import Network, OnnxNetwork
from cupdisc.settings import Settings

CLOSE_UP_SCALE = 2.5  # side of a close-up, in disc diameters
_MOST_CANDIDATES = 3
_MOST_CLOSE_UPS = 3
_CANDIDATE_LEVEL = 0.1  # low, since the close-up decides
_SETTLED = 0.2  # a close-up that changes the disc by less than this share of its diameter is the last
_LEAST_DIAMETER = 12  # pixels of the photo


@dataclass(frozen=True)
class Sighting:
    disc: Window
    confidence: float


@dataclass(frozen=True)
class Locator:
    """Looks at the whole picture for candidates, then at a close-up of each.

    A close-up shows every disc at the same scale, which gives a precise size, and shows the
    vessels that tell a disc from a bright lesion.
    """

    network: Network
    size: int
    threshold: float

    @classmethod
    def of_bundle(cls, bundle_root: PathLike) -> "Locator":
        settings = Settings.read(bundle_root)
        network = OnnxNetwork(Path(bundle_root, "models", "locator.onnx"))
        return cls(network, settings.locator_size, settings.locator_threshold)

    def __call__(self, photo: Photo) -> Window:
        """The disc, as a window whose side is its longest diameter."""
        best = self.best_sighting(photo)
        if best is None or best.confidence < self.threshold:
            raise PhotoError("no optic disc was found")
        return best.disc

    def best_sighting(self, photo: Photo) -> Sighting | None:
        candidates = self._look(photo, Window.around(photo.shape), _CANDIDATE_LEVEL)[:_MOST_CANDIDATES]
        sightings = [self._close_in(photo, candidate) for candidate in candidates]
        return max(filter(None, sightings), key=lambda sighting: sighting.confidence, default=None)

    def _close_in(self, photo: Photo, candidate: Sighting) -> Sighting | None:
        disc = candidate.disc
        for _ in range(_MOST_CLOSE_UPS):
            sightings = self._look(photo, disc.widened(CLOSE_UP_SCALE), 0.5)
            if not sightings:
                return None
            before, disc = disc, sightings[0].disc
            if max(abs(disc.x - before.x), abs(disc.y - before.y), abs(disc.side - before.side)) < (
                _SETTLED * disc.side
            ):
                break
        if disc.side < _LEAST_DIAMETER:
            return None
        return Sighting(disc, (candidate.confidence + sightings[0].confidence) / 2)

    def _look(self, photo: Photo, view: Window, level: float) -> list[Sighting]:
        """The regions of a view whose probability passes `level`, the strongest first."""
        [logits] = self.network(photo.crop(view, self.size))
        probability = 0.5 + 0.5 * np.tanh(logits / 2)
        count, regions = cv2.connectedComponents((probability > level).astype(np.uint8))
        strengths = np.bincount(regions.ravel(), weights=probability.ravel() ** 2, minlength=count)
        sightings = []
        for index in np.argsort(-strengths[1:])[:_MOST_CANDIDATES] + 1:
            region = regions == index
            core = region & (probability > probability[region].max() / 2)
            sightings.append(
                Sighting(view.from_crop(enclose(core), self.size), float(probability[core].mean()))
            )
        return sightings
