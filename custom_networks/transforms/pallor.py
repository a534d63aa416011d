"""Making the very small and very large cups that are rare in the data."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.painting import blend, centre_and_diameter, with_pallor, without_vessels
from custom_networks.transforms.sample import Sample

_RAYS = 180
_ANGLES = np.arange(_RAYS) * 2 * np.pi / _RAYS
_LARGEST_TO_REMOVE = 0.5  # of the disc's diameter: a larger cup's vessels would give it away


class RandCupWarpd(RandomizableTransform):
    """Shrinks, removes, swells or notches the cup in the pallor of `image`, and in `label`.

    The vessels stay where they are. Were they bent too, a network would learn the bend and not the cup.
    """

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform or "label" not in data or data["label"][..., 1].max() < 255:
            return data
        left, top, width, height = cv2.boundingRect(data["label"][..., 0].copy())
        box = np.s_[top : top + height, left : left + width]
        image, label = data["image"].copy(), data["label"].copy()
        image[box], label[box][..., 1] = self._warp(image[box], *cv2.split(label[box]))
        return {**data, "image": image, "label": label, "no_cup": not label[..., 1].any()}

    def _warp(self, image: np.ndarray, disc: np.ndarray, cup: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        x, y, _ = centre_and_diameter(cup)
        diameter = centre_and_diameter(disc)[2]
        to_disc, to_cup = (_radii(region, (x, y)) for region in (disc, cup))
        to_disc = np.maximum(to_disc, to_cup + 0.5)
        wanted = self._new_radii(to_cup, to_disc)

        down, across = np.indices(disc.shape, np.float32) - np.array([y, x], np.float32)[:, None, None]
        radius = np.sqrt(across**2 + down**2) + 1e-3
        ray = np.rint(np.arctan2(down, across) * (_RAYS / 2 / np.pi)).astype(np.intp)
        outer, new, old = (each.astype(np.float32)[ray] for each in (to_disc, wanted, to_cup))
        if no_cup := not wanted.any():
            old += (outer - old) / 3  # the cup's slope is pale too
        on_rim = old + (radius - new) * (outer - old) / (outer - new)
        source = np.where(radius < new, radius * old / (new + 1e-3), np.where(radius < outer, on_rim, radius))
        pallor = without_vessels(image, diameter)
        source /= radius
        warped = cv2.remap(
            pallor, x + across * source, y + down * source, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        # The warp leaves rays where it shrinks, and sharpens the edge.
        shrunk = np.clip(2 * (old - new) / outer, 0, 1) * np.clip(2.5 - 3 * radius / outer, 0, 1)
        warped = blend(warped, cv2.blur(warped, (round(diameter / 7) | 1,) * 2), shrunk)
        new_cup = np.clip(new - radius + 0.5, 0, 1) * (0 if no_cup else disc)
        return with_pallor(image, pallor, warped), new_cup

    def _new_radii(self, to_cup: np.ndarray, to_disc: np.ndarray) -> np.ndarray:
        kind = self.R.rand()
        if kind < 0.06 and to_cup.mean() < _LARGEST_TO_REMOVE * to_disc.mean():
            return 0 * to_cup
        if kind < 0.45:
            return to_cup * self.R.uniform(0.35, 1)
        rim = (to_disc - to_cup) * self.R.uniform(0.15, 1)
        for pole in (np.pi / 2, -np.pi / 2):  # where glaucoma takes the rim first
            if self.R.rand() < 0.25:
                closeness = np.cos(_ANGLES - self.R.normal(pole, 0.35)) - 1
                rim *= 1 - self.R.uniform(0.4, 0.97) * np.exp(closeness / self.R.uniform(0.3, 0.6) ** 2)
        return to_disc - rim


def _radii(region: np.ndarray, centre: tuple[float, float]) -> np.ndarray:
    """The distance to a region's edge along each ray."""
    size, flags = max(region.shape), cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    return cv2.warpPolar(region, (size, _RAYS), centre, size, flags).sum(axis=1) / 255 - 0.5
