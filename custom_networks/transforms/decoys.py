"""Generated things that the locator must learn are not discs."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.painting import lit_by, paint_over, smooth_noise
from custom_networks.transforms.sample import Sample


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
            ragged = reach + self.R.uniform(0, 1) * smooth_noise(self.R, size, self.R.randint(8, 64))
            cover = np.maximum(cover, np.clip((ragged - 0.3) * self.R.uniform(1, 5), 0, 1), dtype=np.float32)
        cover *= (data["label"][..., 0] == 0) & (image[..., 0] > 12)
        colour = np.array([255, self.R.uniform(170, 255), self.R.uniform(40, 200)]) * self.R.uniform(0.7, 1)
        return {**data, "image": paint_over(image, colour, cover)}


class RandDecoyd(RandomizableTransform):
    """Replaces the picture with a generated scene of shapes, lines and textures, and empties the label.

    Most scenes keep the picture's black border, or a border would be a sign of a disc.
    """

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        size = len(data["image"])
        warm = self.R.rand() < 0.6
        scene = np.full((size, size, 3), self._colour(warm), np.uint8)
        for _ in range(int(np.exp(self.R.uniform(-1, 4.5)))):
            self._draw_shape(scene, self._colour(warm))
        if self.R.rand() < 0.65:
            self._draw_rings(scene, warm)
        for _ in range(self.R.choice([0, 0, 2, 6])):
            self._draw_shape(scene, self._colour(warm))
        scene = self._photograph(scene)
        if self.R.rand() < 0.7:
            scene[data["image"][..., 0] < 6] = 0
        return {**data, "image": scene, "label": np.zeros_like(data["label"])}

    def _photograph(self, scene: np.ndarray) -> np.ndarray:
        """Bend, blur and shade a flat drawing, so that flatness does not give it away."""
        size = len(scene)
        y, x = np.indices((size, size), np.float32)
        bend = np.exp(self.R.uniform(-6, -3)) * size
        x, y = (axis + smooth_noise(self.R, size, 8) * float(bend) for axis in (x, y))
        scene = cv2.remap(scene, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        scene = cv2.GaussianBlur(scene, (0, 0), np.exp(self.R.uniform(-1, 2)))
        textures = {3: 0.45, 8: 0.25, 24: 0.15, size // 2: 0.1}
        texture = sum(
            most * self.R.rand() ** 2 * smooth_noise(self.R, size, n) for n, most in textures.items()
        )
        light = np.asarray(np.exp(texture - 2 * self.R.rand() ** 3))
        return lit_by(scene, light)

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
            centre = [place + int(self.R.normal(0, radius / 8)) for place in centre]
            cv2.ellipse(scene, centre, axes, self.R.uniform(0, 180), 0, 360, self._colour(warm), cv2.FILLED)
