"""Elastic deformation."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.sample import Sample, picture_keys


class RandElasticd(RandomizableTransform):
    """Bends a square `image` and its `label` alike, several times as fast as `Rand2DElasticd`.

    Args:
        magnitude: standard deviation of the movement, as a share of the side.
        bulge: most swelling or shrinking at the centre, which fades to none at the disc's edge.
            It makes the very small and very large cups that are rare in the data.
        disc_radius: where that edge is, as a share of the side.
    """

    def __init__(
        self, *, prob: float, magnitude: float, bulge: float = 0.0, disc_radius: float = 0.3
    ) -> None:
        super().__init__(prob)
        self.magnitude = magnitude
        self.bulge = bulge
        self.disc_radius = disc_radius

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        size = len(data["image"])
        steps = np.arange(size, dtype=np.float32) - (size - 1) / 2
        x, y = steps[np.newaxis], steps[:, np.newaxis]
        inside = np.maximum(1 - (x**2 + y**2) / (self.disc_radius * size) ** 2, 0)
        zoom = 1 + self.R.uniform(-self.bulge, self.bulge) * inside
        knots = self.R.normal((size - 1) / 2, self.magnitude * size, (2, 6, 6)).astype(np.float32)
        from_x, from_y = (
            axis * zoom + cv2.resize(axis_knots, (size, size), interpolation=cv2.INTER_CUBIC)
            for axis, axis_knots in zip((x, y), knots, strict=True)
        )
        bent = {
            key: cv2.remap(data[key], from_x, from_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for key in picture_keys(data)
        }
        return {**data, **bent}
