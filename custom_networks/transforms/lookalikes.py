"""Teaching the locator that a disc is where the vessels meet, and not what is brightest."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.painting import (
    blend,
    centre_and_diameter,
    distance_from,
    is_lit,
    lit_by,
    paint_over,
    smooth_noise,
    spread,
    with_pallor,
    without_vessels,
)
from custom_networks.transforms.sample import Sample

_LEAST_DIAMETER = 5


def _disc_of(data: Sample) -> tuple[float, float, float] | None:
    label = np.ascontiguousarray(data["label"][..., 0])
    return disc if label.any() and (disc := centre_and_diameter(label))[2] > _LEAST_DIAMETER else None


class RandDullDiscd(RandomizableTransform):
    """Makes the disc as dim as its surroundings or darker, or swells it so that its edge is lost."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform or not (disc := _disc_of(data)):
            return data
        image, diameter = data["image"], disc[2]
        on_disc = spread(data["label"][..., 0] / np.float32(255), 0.25 * diameter)
        pallor = without_vessels(image, diameter)
        if self.R.rand() < 0.25:
            other = spread(pallor, self.R.uniform(0.2, 0.5) * diameter)
            image = blend(image, spread(image, 0.04 * diameter), on_disc)
        else:
            known = ((on_disc < 0.02) & is_lit(image)).astype(np.float32)[..., np.newaxis] + 1e-4
            around = spread(pallor * known, 1.2 * diameter) / spread(known, 1.2 * diameter)[..., np.newaxis]
            tint = np.exp(self.R.normal(-0.03, 0.1) + self.R.normal(0, 0.06, 3)).astype(np.float32)
            tinted = around * (1 + (tint - 1) * data["label"] / np.float32(255))
            other = blend(
                pallor, tinted.clip(0, 255).astype(np.uint8), np.full_like(on_disc, self.R.uniform(0.6, 1))
            )
        other = blend(pallor, other, np.minimum(4 * on_disc, 1) * is_lit(image))
        return {**data, "image": with_pallor(image, pallor, other)}


class RandFalseDiscsd(RandomizableTransform):
    """Adds what passes for a disc but for the vessels: glow in a dark ring, reflexes, and pale scars."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        image, size, disc = data["image"], len(data["image"]), _disc_of(data)
        lit = is_lit(image)
        if not (places := np.flatnonzero(lit)).size:
            return data
        for _ in range(self.R.randint(1, 3)):
            y, x = divmod(self.R.choice(places), size)
            if self.R.rand() < 0.45:
                x, y = (self.R.normal(size / 2, size / 14) for _ in "xy")
            radius = size * float(np.exp(self.R.uniform(np.log(0.03), np.log(0.5))))
            if disc and self.R.rand() < 0.5:
                radius = disc[2] * self.R.uniform(0.3, 0.8)
            is_apart = not disc or np.hypot(x - disc[0], y - disc[1]) > radius + 0.6 * disc[2]
            if is_apart or (disc and radius > 1.2 * disc[2]):
                image = self._add(image, self._reach(x, y, radius, size), opaque=is_apart)
        return {**data, "image": cv2.copyTo(image, lit.view(np.uint8))}

    def _reach(self, x: float, y: float, radius: float, size: int) -> np.ndarray:
        """1 on the edge of a spot that is nearly round."""
        ragged = self.R.uniform(0, 0.12) * smooth_noise(self.R, size, int(min(2 + size / radius, 40)))
        return distance_from(x, y, size) / np.float32(radius) + ragged

    def _add(self, image: np.ndarray, reach: np.ndarray, *, opaque: bool) -> np.ndarray:
        inside = np.clip(0.5 + (1 - reach) / self.R.uniform(0.25, 1.3) ** 2, 0, 1)
        if self.R.rand() < 0.5:  # a paler middle, as a cup is
            inside *= 0.65 + 0.35 * np.clip(2 - reach / self.R.uniform(0.2, 0.45), 0, 1)
        if opaque and self.R.rand() < 0.5:
            colour = np.array([255, self.R.uniform(170, 255), self.R.uniform(80, 255)]) * self.R.uniform(
                0.8, 1
            )
            image = paint_over(image, colour, inside * self.R.uniform(0.4, 1))
        else:
            gain = self.R.uniform(0.3, 1.6) * np.array(
                [0.6, self.R.uniform(0.7, 1.5), self.R.uniform(0.5, 2)]
            )
            image = lit_by(image, 1 + inside[..., np.newaxis] * gain.astype(np.float32))
        if self.R.rand() < 0.6:
            beyond = (reach - self.R.uniform(1.05, 1.5)) / self.R.uniform(0.08, 0.5)
            beyond = np.minimum(beyond, 0) if self.R.rand() < 0.3 else beyond
            image = lit_by(image, 1 - self.R.uniform(0.2, 0.8) * np.exp(-np.minimum(beyond**2, 20)))
        return image
