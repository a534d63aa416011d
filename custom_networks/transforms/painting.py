"""What the transforms that paint on a square picture share."""

import cv2
import numpy as np

_WIDEST_VESSEL = 0.15  # disc diameters


def paint_over(image: np.ndarray, colour: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """Blend one RGB colour into a picture, by each pixel's `cover` from 0 to 1."""
    paint = cv2.merge([np.full(cover.shape, level, np.uint8) for level in colour.astype(np.uint8)])
    return blend(image, paint, cover)


def blend(image: np.ndarray, other: np.ndarray, cover: np.ndarray) -> np.ndarray:
    cover = cover.astype(np.float32, copy=False)
    return cv2.blendLinear(other, image, cover, 1 - cover)


def lit_by(image: np.ndarray, light: np.ndarray) -> np.ndarray:
    """A picture times a factor for each pixel, or for each of its channels."""
    light = light.astype(np.float32, copy=False)
    return cv2.multiply(image, cv2.merge([light] * 3) if light.ndim == 2 else light, dtype=cv2.CV_8U)


def smooth_noise(random: np.random.RandomState, size: int, cells: int) -> np.ndarray:
    knots = random.normal(size=(cells, cells)).astype(np.float32)
    return cv2.resize(knots, (size, size), interpolation=cv2.INTER_CUBIC)


def distance_from(x: float, y: float, size: int) -> np.ndarray:
    steps = np.arange(size, dtype=np.float32)
    return np.sqrt((steps - float(x)) ** 2 + (steps[:, np.newaxis] - float(y)) ** 2)


def is_lit(image: np.ndarray) -> np.ndarray:
    """The pixels that are not padding, or the black around the camera's field."""
    return np.maximum(image[..., 0], image[..., 1]) > 12


def centre_and_diameter(region: np.ndarray) -> tuple[float, float, float]:
    """Of a region with levels up to 255, as if it were round. It must not be empty."""
    moments = cv2.moments(region)
    area = moments["m00"]
    return moments["m10"] / area, moments["m01"] / area, 2 * (area / 255 / np.pi) ** 0.5


def spread(values: np.ndarray, width: float) -> np.ndarray:
    """Nearly a Gaussian blur, in the same time at any width."""
    box = (2 * round(width / 2) + 1,) * 2
    return cv2.blur(cv2.blur(values, box), box)


def without_vessels(image: np.ndarray, diameter: float) -> np.ndarray:
    """The pallor that is left once dark lines are closed, for a disc of `diameter` pixels."""
    side = 2 * max(round(_WIDEST_VESSEL * diameter / 2), 1) + 1
    closed = cv2.morphologyEx(cv2.blur(image, (3, 3)), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return spread(closed, side / 2)


def with_pallor(image: np.ndarray, pallor: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The vessels and the grain of a picture, moved from its own `pallor` onto another."""
    return lit_by(image, (other + np.float32(4)) / (pallor + np.float32(4)))
