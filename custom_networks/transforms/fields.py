"""Other cameras' fields of view, made from ordinary photos for the locator."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.painting import (
    centre_and_diameter,
    distance_from,
    is_lit,
    lit_by,
    paint_over,
    smooth_noise,
    spread,
)
from custom_networks.transforms.sample import Sample, picture_keys

_RAYS = 360


class RandWideFieldd(RandomizableTransform):
    """Where a disc is small in its view, continues the retina into the black, and adds lids and lashes."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        label = np.ascontiguousarray(data["label"][..., 0])
        if not self._do_transform or not label.any():
            return data
        (x, y, diameter), size = centre_and_diameter(label), len(label)
        if diameter > size / 11:
            return data
        image = self._continued(data["image"], x, y, diameter)
        # Or the camera's dark edge would draw a ring about the disc.
        level = spread(image[..., :2].mean(axis=2, dtype=np.float32), 1.2 * diameter) + 5
        image = lit_by(image, (np.percentile(level[::4, ::4], 80) / level) ** self.R.uniform(0.5, 1))
        image = lit_by(
            image, np.exp(0.15 * smooth_noise(self.R, size, 5) + 0.04 * smooth_noise(self.R, size, 40))
        )
        return {**data, "image": self._lids(image, x, y, diameter)}

    def _continued(self, image: np.ndarray, x: float, y: float, diameter: float) -> np.ndarray:
        """Along each ray from the disc, the outer retina goes back and forth."""
        size, flags = len(image), cv2.INTER_NEAREST | cv2.WARP_FILL_OUTLIERS
        reach = cv2.warpPolar(is_lit(image).view(np.uint8), (size, _RAYS), (x, y), size, flags).sum(axis=1)
        across, down = np.meshgrid(*(np.arange(size, dtype=np.float32) - at for at in (x, y)))
        radius, angle = np.sqrt(across**2 + down**2) + 1e-3, np.arctan2(down, across)
        far = np.maximum(0.9 * reach - 1, 0.9 * diameter).astype(np.float32)[
            (angle * _RAYS / 2 / np.pi).astype(int)
        ]
        near, beyond = np.maximum(0.45 * far, 0.8 * diameter), np.maximum(radius - far, 0)
        folded = near + np.abs((beyond * self.R.uniform(0.15, 0.5) / (far - near)) % 2 - 1) * (far - near)
        angle += 0.12 * smooth_noise(self.R, size, 9) * np.minimum(beyond / diameter / 3, 1)
        source = np.where(beyond > 0, folded, radius)
        return cv2.remap(image, x + source * np.cos(angle), y + source * np.sin(angle), cv2.INTER_LINEAR)

    def _lids(self, image: np.ndarray, x: float, y: float, diameter: float) -> np.ndarray:
        size = len(image)
        half_width, half_height = self.R.uniform(8, 16) * diameter, self.R.uniform(5, 10) * diameter
        middle = np.array([x + self.R.normal(0, 2) * diameter, y + self.R.normal(0, 0.8) * diameter])
        rows, columns = np.ogrid[:size, :size]
        reach = np.hypot((columns - middle[0]) / half_width, (rows - middle[1]) / half_height)
        reach += 0.05 * smooth_noise(self.R, size, 6)
        image = lit_by(image, 1 - self.R.uniform(0, 0.7) * np.minimum(reach, 1) ** 2)
        skin = self.R.uniform(0, 255) * np.array([1, self.R.uniform(0.5, 1), self.R.uniform(0.2, 0.8)])
        skin *= self.R.rand() < 0.65
        cover = np.clip((reach - 0.9) * self.R.uniform(4, 20), 0, 1)
        image = lit_by(paint_over(image, skin, cover), np.exp(0.35 * cover * smooth_noise(self.R, size, 10)))
        lashes = np.zeros((size, size), np.uint8)
        for _ in range(self.R.randint(0, 50)):
            turn = self.R.choice([-1, -1, 1]) * np.pi / 2 + self.R.normal(0, 0.45)
            root = np.array([half_width * np.cos(turn), half_height * np.sin(turn)])
            tip = root * self.R.uniform(0.35, 0.85) + self.R.normal(0, 0.8 * diameter, 2)
            ends = ((middle + each).astype(int).tolist() for each in (1.1 * root, tip))
            cv2.line(lashes, *ends, (255,), self.R.randint(1, 3), cv2.LINE_AA)  # type: ignore[call-overload]
        colour = np.full(3, 0 if self.R.rand() < 0.7 else self.R.uniform(120, 255))
        return paint_over(image, colour, cv2.blur(lashes, (2, 2)) * (self.R.uniform(0.4, 1) / 255))


class RandFalseColourd(RandomizableTransform):
    """The colours of a scanning laser, which has red and green and little or no blue."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        red, green, _ = np.array(cv2.mean(data["image"])[:3]) + 1
        shared = self.R.uniform(0, 0.5)
        to_green = np.array([shared, (1 - shared) * red / green, 0]) * self.R.uniform(0.5, 1.3)
        mix = np.array([[1, 0, 0], to_green, to_green * self.R.choice([0, self.R.uniform(0, 0.5)])])
        return {**data, "image": cv2.transform(data["image"], mix * self.R.uniform(0.5, 1))}


class RandPaneld(RandomizableTransform):
    """Several small copies of the view side by side, as in a stereo pair or a panel of visits."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        size = len(data["image"])
        if not self._do_transform or np.count_nonzero(data["label"]) < (size / 10) ** 2:
            return data
        columns, rows = [(2, 1), (3, 1), (2, 2), (3, 2), (1, 2)][self.R.randint(5)]
        side = size // max(columns, rows)
        top, left = (size - rows * side) // 2, (size - columns * side) // 2
        panels = {key: np.zeros_like(data[key]) for key in picture_keys(data)}
        for key, panel in panels.items():
            small = np.atleast_3d(cv2.resize(data[key], (side, side), interpolation=cv2.INTER_AREA))
            panel[top : top + rows * side, left : left + columns * side] = np.tile(small, (rows, columns, 1))
        return {**data, **panels}


class RandSurroundd(RandomizableTransform):
    """Another surround for the camera's field: white, grey or the retina's colour, and with writing on it."""

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        image, size = data["image"].copy(), len(data["image"])
        unlit = ~is_lit(image)
        if self.R.rand() < 0.5:  # padding stays black, beyond a square
            unlit &= distance_from(size / 2, size / 2, size) < self.R.uniform(0.5, 1) * size
        own = cv2.mean(image, is_lit(image).view(np.uint8))[:3]
        image[unlit] = own if self.R.rand() < 0.4 else self.R.choice([255, self.R.randint(20, 255)])
        for _ in range(self.R.randint(0, 4)):
            text, place = "".join(self.R.choice(list("ODS0689LR: "), 6)), self.R.randint(0, size, 2).tolist()
            cv2.putText(image, text, place, 0, self.R.uniform(0.2, 0.7), [int(self.R.choice([0, 255]))] * 3)
        return {**data, "image": image}
