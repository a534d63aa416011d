"""Making a photo look as if another camera had taken it."""

from typing import Any

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.painting import lit_by, paint_over
from custom_networks.transforms.sample import Sample


class RandCameraLook(RandomizableTransform):
    """Random haze, shading, colour response, exposure and sharpness for a square RGB picture.

    Black stays black.
    """

    def __call__(self, data: np.ndarray) -> np.ndarray:
        self.randomize(None)
        if not self._do_transform:
            return data
        image = data
        changes = {self._haze: 0.15, self._shade: 0.5, self._mix: 0.6, self._expose: 0.9, self._focus: 0.5}
        for change, prob in changes.items():
            if self.R.rand() < prob:
                image = change(image)
        return image

    def _haze(self, image: np.ndarray) -> np.ndarray:
        """An uneven veil of scattered light, as from a cataract or a small pupil."""
        knots = self.R.uniform(0.1, 0.6) + self.R.normal(0, 0.2, (4, 4)).astype(np.float32)
        cover = cv2.resize(knots, image.shape[:2], interpolation=cv2.INTER_CUBIC).clip(0, 0.8)
        cover *= np.clip(image[..., 0] / np.float32(10) - 1, 0, 1)
        return paint_over(image, self.R.randint((110, 80, 40), (256, 220, 180)), cover)

    def _shade(self, image: np.ndarray) -> np.ndarray:
        knots = np.exp(self.R.normal(-0.05, 0.16, (3, 3, 1)) + self.R.normal(0, 0.04, (3, 3, 3)))
        light = cv2.resize(knots.astype(np.float32), image.shape[:2], interpolation=cv2.INTER_CUBIC)
        return lit_by(image, light)

    def _mix(self, image: np.ndarray) -> np.ndarray:
        grey = np.tile(self.R.dirichlet((2, 4, 1)), (3, 1))
        saturation = 0 if self.R.rand() < 0.05 else self.R.uniform(0.5, 1.3)
        return cv2.transform(image, grey + saturation * (np.eye(3) + self.R.normal(0, 0.05, (3, 3)) - grey))

    def _expose(self, image: np.ndarray) -> np.ndarray:
        gamma = np.exp(self.R.uniform(-0.4, 0.4) + self.R.uniform(-0.2, 0.2, 3))
        gain = np.exp(self.R.uniform(-0.5, 0.35) + self.R.uniform(-0.2, 0.2, 3))
        levels = np.linspace(0, 1, 256).reshape(256, 1, 1)
        return cv2.LUT(image, np.round(255 * np.minimum(gain * levels**gamma, 1)).astype(np.uint8))

    def _focus(self, image: np.ndarray) -> np.ndarray:
        blurred = cv2.GaussianBlur(image, (0, 0), self.R.uniform(0.002, 0.008) * len(image))
        return blurred if self.R.rand() < 0.65 else cv2.addWeighted(image, 1.7, blurred, -0.7, 0)


class RandCameraLookd(RandomizableTransform):
    """`RandCameraLook` on `image`."""

    def __init__(self, *, prob: float) -> None:
        super().__init__()
        self.look = RandCameraLook(prob)

    def set_random_state(self, seed: int | None = None, state: Any = None) -> "RandCameraLookd":
        self.look.set_random_state(seed, state)
        return self

    def __call__(self, data: Sample) -> Sample:
        return {**data, "image": self.look(data["image"])}
