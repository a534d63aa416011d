"""Training views of a disc's surroundings, with the fovea's place and the photo's faults as their truth."""

import math

import cv2
import numpy as np
import torch
from monai.transforms import RandomizableTransform, Transform

from cupdisc.core.errors import NoDiscError
from cupdisc.core.geometry import Window
from cupdisc.inference.locator import Locator
from cupdisc.inference.runtime import network_input
from cupdisc.inference.surroundings import SCALE, SIZE
from cupdisc.io.photo import Photo
from custom_networks.transforms.camera import RandCameraLook
from custom_networks.transforms.fields import RandFalseColourd
from custom_networks.transforms.patches import Patch
from custom_networks.transforms.sample import Sample
from custom_networks.transforms.spoiling import RandSpoild

_CONTEXT = 1.5
_X, _Y = np.meshgrid(*[(np.arange(SIZE, dtype=np.float32) + 0.5 - SIZE / 2) * SCALE / SIZE] * 2)  # in discs
_FOVEAS_PLACES = (np.hypot(_X, _Y) > 1.7) & (np.abs(_Y) < 0.6 * np.abs(_X))


class LoadSurroundingsd(Transform):
    """Replaces the file in `image` with a patch, and adds the window `disc`. `fovea` is x and y, or None."""

    def __init__(self, *, locator: Locator) -> None:
        self.locator = locator

    def __call__(self, data: Sample) -> Sample:
        detection = self.locator(photo := Photo(data["image"]))
        if not self.locator.is_confident(detection):
            raise NoDiscError("its disc is not certain")
        window = detection.disc.widened(SCALE * _CONTEXT)
        patch = Patch.of(window, *photo.surround(window, round(SIZE * _CONTEXT)))
        return {"image": patch, "disc": detection.disc, "fovea": data.get("fovea")}


class RandSurroundingsd(RandomizableTransform):
    """A view as the tensor `image`, and in `label` the truth that `FoveaLoss` takes.

    Args:
        cut_prob: chance of another camera's field, which also hides the marks at the edge of the photo's own.
        tilt_prob: chance of a tilt so large that it leaves open which way is up.
    """

    def __init__(self, *, cut_prob: float, tilt_prob: float) -> None:
        super().__init__()
        self.cut_prob, self.tilt_prob = cut_prob, tilt_prob
        self.look, self.laser = RandCameraLook(0.9), RandFalseColourd(0.08)
        self.spoil = RandSpoild(prob=0.15, strength=0.35)

    def __call__(self, data: Sample) -> Sample:
        disc, random = data["disc"], self.R
        is_tilted, is_mirrored, is_flipped, is_swapped = random.rand(4) < (self.tilt_prob, 0.5, 0.5, 0.15)
        dx, dy = random.normal(0, 0.04, 2) * disc.side
        angle = math.radians(random.uniform(-30, 30) if is_tilted else random.normal(0, 1.5))
        window = Window(disc.x + dx, disc.y + dy, disc.side * SCALE * math.exp(random.normal(0, 0.1)), angle)
        image = data["image"].crop(window, SIZE)
        image = self._cut(image) if random.rand() < self.cut_prob else image
        is_lit = (
            cv2.erode((image.max(axis=2) > 0.06 * image.max()).view(np.uint8), np.ones((3, 3), np.uint8)) > 0
        )
        x, y, in_view = math.nan, math.nan, math.nan if (is_lit & _FOVEAS_PLACES).any() else 0
        if data["fovea"]:
            x, y = (window.crop_indices(np.subtract(data["fovea"], 0.5), SIZE) + 0.5) / SIZE
            in_view = float(0 < x < 1 and 0 < y < 1 and is_lit[int(y * SIZE), int(x * SIZE)])
        self.look.R = self.laser.R = self.spoil.R = random
        image = self.look(self.laser({"image": self._spotted(image)})["image"])
        image = self.spoil({"image": image})["image"]
        image = image[:: -1 if is_flipped else 1, :: -1 if is_mirrored else 1, :: -1 if is_swapped else 1]
        is_grey = np.abs(image[..., 0].astype(int) - image[..., 2]).mean() < 1
        flags = [math.nan if is_tilted else is_flipped, is_swapped and not is_grey]
        truth = [1 - x if is_mirrored else x, 1 - y if is_flipped else y, in_view, *flags]
        return {
            "image": torch.from_numpy(network_input(image)),
            "label": torch.tensor(np.array(truth, np.float32)),
        }

    def _cut(self, image: np.ndarray) -> np.ndarray:
        """To a round field or a square crop that holds the disc."""
        if self.R.rand() < 0.15:
            inside = np.maximum(np.abs(_X), np.abs(_Y)) < self.R.uniform(0.6, 2)
        else:
            radius = self.R.uniform(2, 4)
            x, y = self.R.uniform(-1, 1) * (radius - 0.8), self.R.normal(0, 0.4)
            inside = np.hypot(_X - x, _Y - y) < radius
        return image * inside[..., np.newaxis]

    def _spotted(self, image: np.ndarray) -> np.ndarray:
        """Shadows, bleeding and glare, so that the fovea is not just the darkest place."""
        light = np.ones_like(_X)
        for _ in range(self.R.poisson(0.8)):
            x, y = self.R.uniform(-3.5, 3.5, 2)
            light += self.R.uniform(-0.5, 0.5) * np.exp(
                -((_X - x) ** 2 + (_Y - y) ** 2) / self.R.uniform(0.15, 0.9) ** 2
            )
        return (image * light[..., np.newaxis]).clip(0, 255).astype(np.uint8)
