"""The faults of a bad photo."""

import cv2
import numpy as np
from monai.transforms import RandomizableTransform

from custom_networks.transforms.painting import distance_from, is_lit, paint_over, smooth_noise
from custom_networks.transforms.sample import Sample


class RandSpoild(RandomizableTransform):
    """Gives `image` up to three of haze, glare, blur, wrong exposure, few pixels, noise and compression.

    Args:
        strength: the most of each fault. At 1 a disc's crop cannot be graded.
    """

    def __init__(self, *, prob: float, strength: float) -> None:
        super().__init__(prob)
        self.strength = strength

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        # In the order in which the light meets them.
        faults = [
            self._haze,
            self._glare,
            self._blur,
            self._expose,
            self._reduce,
            self._grain,
            self._compress,
        ]
        count = self.R.choice([1, 2, 3], p=[0.55, 0.3, 0.15])
        image, lit = data["image"], is_lit(data["image"])
        for index in sorted(self.R.choice(len(faults), count, replace=False)):
            image = faults[index](image, self.R.uniform(0, self.strength))
        return {**data, "image": cv2.copyTo(image, lit.view(np.uint8))}

    def _haze(self, image: np.ndarray, amount: float) -> np.ndarray:
        """A cataract veils the retina and scatters its detail."""
        size = len(image)
        own = np.array(cv2.mean(image, is_lit(image).view(np.uint8))[:3])
        veil = own + self.R.rand() * (self.R.uniform(90, 240) * self.R.uniform(0.8, 1, 3) - own)
        cover = np.clip(amount**0.7 * (0.92 + 0.1 * smooth_noise(self.R, size, 3)), 0, 0.96)
        return paint_over(_blurred(image, 0.018 * amount * self.R.rand()), veil, cover)

    def _glare(self, image: np.ndarray, amount: float) -> np.ndarray:
        """A reflex as a spot, or as an arc from the pupil's edge; or a lid's shadow."""
        size = len(image)
        radius = self.R.choice([0, self.R.uniform(0.5, 1.5)]) * size
        angle = self.R.uniform(0, 2 * np.pi)
        x, y = self.R.uniform(0.1, 0.9, 2) * size + radius * np.array([np.cos(angle), np.sin(angle)])
        cover = np.exp(-(((distance_from(x, y, size) - radius) / (self.R.uniform(0.06, 0.45) * size)) ** 2))
        colour = self.R.uniform(200, 255, 3) if self.R.rand() < 0.75 else np.full(3, 15)
        return paint_over(image, colour, np.minimum(cover * 1.2 * amount, 1))

    def _blur(self, image: np.ndarray, amount: float) -> np.ndarray:
        if self.R.rand() < 0.7:
            return _blurred(image, 0.035 * amount)
        length = 2 * round(0.07 * amount * len(image)) + 3
        trail = np.zeros((length, length), np.float32)
        start = int(self.R.randint(length))
        cv2.line(trail, (start, 0), (length - 1 - start, length - 1), (1,))
        return cv2.filter2D(image, -1, (trail if self.R.rand() < 0.5 else trail.T) / trail.sum())

    def _expose(self, image: np.ndarray, amount: float) -> np.ndarray:
        return cv2.convertScaleAbs(image, alpha=3.5**amount if self.R.rand() < 0.65 else 0.12**amount)

    def _reduce(self, image: np.ndarray, amount: float) -> np.ndarray:
        side = max(round(0.5 * len(image) * 0.2**amount), 8)
        small = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
        if self.R.rand() < 0.5:
            small = _as_jpeg(small, self.R.randint(60, 96))
        return cv2.resize(small, image.shape[:2])

    def _grain(self, image: np.ndarray, amount: float) -> np.ndarray:
        side = round(len(image) * self.R.uniform(0.25, 1))
        shape = (side, side, 3) if self.R.rand() < 0.6 else (side, side)
        noise = np.random.default_rng(self.R.randint(2**31)).standard_normal(shape, np.float32)
        grain = cv2.resize(noise * np.float32(40 * amount**1.5), image.shape[:2])
        return cv2.add(image, cv2.merge([grain] * 3) if grain.ndim == 2 else grain, dtype=cv2.CV_8U)

    def _compress(self, image: np.ndarray, amount: float) -> np.ndarray:
        side = round(len(image) * self.R.uniform(0.35, 1))  # the photo's own pixels, which size its blocks
        small = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
        return cv2.resize(_as_jpeg(small, round(70 * 0.07**amount)), image.shape[:2])


def _blurred(image: np.ndarray, share: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), max(share * len(image), 0.1))


def _as_jpeg(image: np.ndarray, quality: int) -> np.ndarray:
    _, file = cv2.imencode(
        ".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, quality]
    )
    return np.asarray(cv2.imdecode(file, cv2.IMREAD_COLOR))[..., ::-1].copy()
