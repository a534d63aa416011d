"""Generated things that the locator must learn are not discs."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.sample import Sample


def _smooth_noise(random: np.random.RandomState, size: int, cells: int) -> np.ndarray:
    knots = random.normal(size=(cells, cells)).astype(np.float32)
    return cv2.resize(knots, (size, size), interpolation=cv2.INTER_CUBIC)


class RandLesionsd(RandomizableTransform):
    """Paints bright patches and clusters of spots, like exudates and reflections, outside the disc."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        image, size = data["image"], len(data["image"])
        steps = np.linspace(0, 1, size, dtype=np.float32)
        cover = np.zeros((size, size), np.float32)
        for _ in range(self.R.randint(1, 4)):
            (x, y), radius = self.R.uniform(0.1, 0.9, 2), self.R.uniform(0.03, 0.2)
            reach = 1 - ((steps - x) ** 2 + (steps[:, np.newaxis] - y) ** 2) / radius**2
            ragged = reach + self.R.uniform(0, 1) * _smooth_noise(self.R, size, self.R.randint(8, 64))
            cover = np.maximum(cover, np.clip((ragged - 0.3) * self.R.uniform(1, 5), 0, 1), dtype=np.float32)
        cover *= (data["label"][..., 0] == 0) & (image[..., 0] > 12)
        colour = np.array([255, self.R.uniform(170, 255), self.R.uniform(40, 200)]) * self.R.uniform(0.7, 1)
        paint = cv2.merge([np.full((size, size), level, np.uint8) for level in colour.astype(np.uint8)])
        return {**data, "image": cv2.blendLinear(paint, image, cover, 1 - cover)}


class RandDecoyd(RandomizableTransform):
    """Replaces the picture with a generated scene of shapes, lines and textures, and empties the label."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        size = len(data["image"])
        warm = self.R.rand() < 0.5
        scene = np.full((size, size, 3), self._colour(warm), np.uint8)
        for _ in range(int(np.exp(self.R.uniform(0, 4.5)))):
            self._draw_shape(scene, self._colour(warm))
        if self.R.rand() < 0.6:
            self._draw_rings(scene, warm)
        grain = sum(
            self.R.uniform(0, 0.15) * _smooth_noise(self.R, size, cells) for cells in (4, 16, size // 2)
        )
        scene = cv2.GaussianBlur(scene, (0, 0), self.R.uniform(0.3, 2.5)) * np.exp(grain)[..., np.newaxis]
        return {**data, "image": scene.clip(0, 255).astype(np.uint8), "label": np.zeros_like(data["label"])}

    def _colour(self, warm: bool) -> list[int]:
        levels = self.R.randint(0, 256, 3).tolist()
        return sorted(levels, reverse=True) if warm else levels

    def _draw_shape(self, scene: np.ndarray, colour: list[int]) -> None:
        centre = self.R.randint(0, len(scene), 2)
        reach = np.exp(self.R.uniform(-4, -0.7)) * len(scene)
        corners = (centre + self.R.normal(0, reach, (self.R.randint(3, 7), 2))).astype(np.int32)
        kind = self.R.randint(3)
        if kind == 0:
            axes = (int(reach), int(reach * self.R.uniform(0.3, 1)))
            cv2.ellipse(
                scene, centre.tolist(), axes, self.R.uniform(0, 180), 0, 360, colour, cv2.FILLED, cv2.LINE_AA
            )
        elif kind == 1:
            cv2.fillPoly(scene, [corners], colour, cv2.LINE_AA)
        else:
            cv2.polylines(scene, [corners], False, colour, self.R.randint(1, 5), cv2.LINE_AA)

    def _draw_rings(self, scene: np.ndarray, warm: bool) -> None:
        """Round things within round things: what is most like a disc and cup, short of the vessels."""
        size = len(scene)
        centre = (self.R.uniform(0.35, 0.65, 2) * size).astype(int).tolist()
        for radius in sorted(self.R.uniform(0.03, 0.45, self.R.randint(1, 4)) * size, reverse=True):
            axes = (int(radius), int(radius * self.R.uniform(0.7, 1)))
            cv2.ellipse(scene, centre, axes, self.R.uniform(0, 180), 0, 360, self._colour(warm), cv2.FILLED)
