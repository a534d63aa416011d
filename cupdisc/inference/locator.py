"""Finding the disc's centre and size, whatever share of the picture it fills."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from cupdisc.analysis.quality import has_fundus_colours, is_grey, is_warm, why_no_disc
from cupdisc.core.detection import Detection
from cupdisc.core.errors import NoDiscError
from cupdisc.core.geometry import Window, ellipse_window
from cupdisc.core.paths import PathLike
from cupdisc.inference.quality import QualityGrader
from cupdisc.inference.runtime import Network, OnnxNetwork
from cupdisc.inference.settings import Settings
from cupdisc.inference.surroundings import FoveaFinder
from cupdisc.io.photo import Photo

CLOSE_UP_SCALE = 2.5  # side of a close-up, in disc diameters
_MOST_CANDIDATES = 3
_MOST_CLOSE_UPS = 3
_CHECK_ANGLES = (math.pi / 2, math.pi, -math.pi / 2)
_STEREO_CORRELATION = 0.7
_PANORAMA = 2  # width over height, which no single photo has
_DISC_SHARES = (1 / 8, 1 / 24, 1 / 14, 1 / 5, 1 / 2)  # of a picture's width, the commonest first
_LEAST_DIAMETER = 12  # pixels of the photo


def _search_views(shape: tuple[int, int]) -> list[Window]:
    """The whole picture; a step back, for a disc that fills it; then parts, for a wide field's tiny disc."""
    whole = Window.around(shape)
    side = 0.55 * whole.side
    reach_x, reach_y = (max(length - side, 0) / 2 for length in shape[::-1])
    corners = [(0, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]
    parts = [Window(whole.x + x * reach_x, whole.y + y * reach_y, side) for x, y in corners]
    return list(dict.fromkeys([whole, whole.widened(1.6), *parts]))


def _template_correlation(photo: Photo, disc: Window, place: Window) -> float:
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
    settings: Settings
    fovea_finder: FoveaFinder | None = None
    quality_grader: QualityGrader | None = None

    @classmethod
    def of_bundle(cls, bundle_root: PathLike) -> "Locator":
        """The model folders of 0.6.0 have no networks for the fovea and the quality."""
        settings = Settings.read(bundle_root)
        own, fovea, quality = (
            Path(bundle_root, "models", f"{name}.onnx") for name in ("locator", "fovea", "quality")
        )
        return cls(
            OnnxNetwork(own),
            settings,
            FoveaFinder(OnnxNetwork(fovea)) if fovea.exists() else None,
            QualityGrader(OnnxNetwork(quality)) if quality.exists() else None,
        )

    def __call__(self, photo: Photo) -> Detection:
        best = self.best_detection(photo)
        if (
            best is None
            or best.confidence < self.settings.locator_threshold
            or not (self.is_confident(best) or is_grey(photo.pixels) or has_fundus_colours(photo))
        ):
            raise NoDiscError(why_no_disc(photo))
        return self.with_surroundings(photo, best)

    def with_surroundings(self, photo: Photo, detection: Detection) -> Detection:
        finder, grader, disc = self.fovea_finder, self.quality_grader, detection.disc
        return replace(
            detection,
            surroundings=finder(photo, disc) if finder else None,
            quality=grader(photo, disc) if grader else None,
        )

    def near(self, photo: Photo, x: float, y: float) -> Detection:
        """The disc that a person has pointed at. Where the network sees none, one of the usual size."""
        sides = max(photo.shape) * np.array(_DISC_SHARES)
        seen = (self._refine(photo, Detection(Window(x, y, float(side)), 0)) for side in sides)
        around = [
            each.disc
            for each in sorted(filter(None, seen), key=lambda each: -each.confidence)
            if math.dist((x, y), (each.disc.x, each.disc.y)) < each.disc.side / 2
        ]
        return Detection(around[0] if around else Window(x, y, float(sides[0])), 1.0)

    def contradicts(self, photo: Photo, found: Detection, marked: Window) -> bool:
        """Whether it is sure of a disc elsewhere than a person has marked one, and sees none there."""
        is_apart = (
            math.dist((found.disc.x, found.disc.y), (marked.x, marked.y))
            > (found.disc.side + marked.side) / 2
        )
        if not is_apart or found.confidence < self.settings.locator_certain_threshold:
            return False
        there = self._refine(photo, Detection(marked, 0))
        return not there or there.confidence < self.settings.locator_candidate_threshold

    def is_confident(self, detection: Detection) -> bool:
        return detection.confidence >= self.settings.checks.least_confidence

    def best_detection(self, photo: Photo) -> Detection | None:
        detections: list[Detection] = []
        for index, view in enumerate(_search_views(photo.shape)):
            for candidate in self._detect(photo, view, self.settings.locator_candidate_threshold):
                if detection := self._refine(photo, candidate):
                    first_confidence = candidate.confidence if index == 0 else 0
                    detections.append(self._check_rotations(photo, detection, first_confidence))
            # Without a retina's colours, a wider search finds too many round things that pass for a disc.
            if (
                any(map(self.is_confident, detections))
                or is_grey(photo.pixels)
                or (index and not is_warm(photo))
            ):
                break
        best = max(detections, key=lambda detection: detection.confidence, default=None)
        if not best or not (partners := self._partners(photo, best, detections)):
            return best
        discs, other = [best, *partners], partners[0].disc
        if len(partners) > 1:
            return replace(min(discs, key=lambda each: each.disc.x + each.disc.y), partner="several")
        if abs(best.disc.y - other.y) > abs(best.disc.x - other.x):
            return replace(min(discs, key=lambda each: each.disc.y), partner="below")
        return replace(min(discs, key=lambda each: each.disc.x), partner="right")

    def _partners(self, photo: Photo, best: Detection, others: list[Detection]) -> list[Detection]:
        """More discs of about the same size, among those seen, or else where a panel would have one."""
        found = [best]

        def take(other: Detection | None) -> None:
            if other and self.is_confident(other) and 2 / 3 < other.disc.side / best.disc.side < 3 / 2:
                gaps = (math.dist((other.disc.x, other.disc.y), (each.disc.x, each.disc.y)) for each in found)
                found.extend([other] if min(gaps) > best.disc.side else [])

        for other in others:
            take(other)
        (height, width), disc = photo.shape, best.disc
        for parts in () if found[1:] else (2, 3) if width > _PANORAMA * height else (2,):
            across = replace(disc, x=(disc.x + width / parts) % width)
            if width > parts * disc.side and _template_correlation(photo, disc, across) > _STEREO_CORRELATION:
                take(self._refine(photo, Detection(across, 0)))
        return found[1:]

    def _refine(self, photo: Photo, detection: Detection) -> Detection | None:
        for _ in range(_MOST_CLOSE_UPS):
            closer = self._close_up(photo, detection.disc)
            if closer is None or closer.disc.side < _LEAST_DIAMETER:
                return None
            if closer.disc.agrees_with(detection.disc):
                return closer
            detection = closer
        return detection

    def _check_rotations(self, photo: Photo, detection: Detection, first_confidence: float) -> Detection:
        """Average the confidence with turned close-ups, which a chance likeness does not survive."""
        if min(first_confidence, detection.confidence) >= self.settings.locator_certain_threshold:
            return detection
        turned = (self._close_up(photo, replace(detection.disc, angle=angle)) for angle in _CHECK_ANGLES)
        confirmed = sum(
            other.confidence for other in turned if other and other.disc.agrees_with(detection.disc)
        )
        return Detection(
            detection.disc, (first_confidence + detection.confidence + confirmed) / (2 + len(_CHECK_ANGLES))
        )

    def _close_up(self, photo: Photo, disc: Window) -> Detection | None:
        return next(iter(self._detect(photo, disc.widened(CLOSE_UP_SCALE), 0.5)), None)

    def _detect(self, photo: Photo, view: Window, level: float) -> list[Detection]:
        """The regions of a view whose probability passes `level`, the strongest first."""
        [logits] = self.network(photo.crop(view, self.settings.locator_size))
        above = logits > math.log(level / (1 - level))
        left, top, width, height = cv2.boundingRect(above.view(np.uint8))
        if not width:
            return []
        box = np.s_[top : top + height, left : left + width]
        probability = 0.5 + 0.5 * np.tanh(logits[box] / 2)
        count, regions = cv2.connectedComponents(above[box].astype(np.uint8))
        strengths = np.bincount(regions.ravel(), weights=probability.ravel() ** 2, minlength=count)
        detections = []
        for index in np.argsort(-strengths[1:])[:_MOST_CANDIDATES] + 1:
            region = regions == index
            core = region & (probability > probability[region].max() / 2)
            disc = view.from_crop(
                ellipse_window(core).on_grid(left=-left, top=-top), self.settings.locator_size
            )
            detections.append(Detection(disc, float(probability[core].mean())))
        return detections
