"""Square windows on a picture, and resampling into and out of them.

Coordinates are continuous, x to the right and y down: pixel (row, column) covers
[column, column + 1) by [row, row + 1).
"""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

Point = tuple[float, float]

# Linear interpolation aliases when it shrinks by more than this.
_MOST_LINEAR_SHRINK = 1.5


@dataclass(frozen=True)
class Window:
    """A square with its centre at (x, y), turned by `angle` radians. It may run off the picture."""

    x: float
    y: float
    side: float
    angle: float = 0.0

    @classmethod
    def around(cls, shape: tuple[int, ...]) -> "Window":
        """The smallest window that holds a whole picture."""
        height, width = shape[:2]
        return cls(width / 2, height / 2, max(height, width))

    def widened(self, factor: float) -> "Window":
        return replace(self, side=self.side * factor)

    def agrees_with(self, other: "Window") -> bool:
        """Whether both mark the same thing: centres and sides differ by under a fifth of this side."""
        return max(abs(self.x - other.x), abs(self.y - other.y), abs(self.side - other.side)) < self.side / 5

    def on_grid(self, *, left: float = 0, top: float = 0, step: float = 1) -> "Window":
        """The same square on a grid that starts at (left, top) and has pixels `step` times as large."""
        return replace(self, x=(self.x - left) / step, y=(self.y - top) / step, side=self.side / step)

    def from_crop(self, inner: "Window", size: int) -> "Window":
        """A window on this window's crop of `size` pixels, as a window on the picture."""
        x, y = self.matrix(size) @ (inner.x - 0.5, inner.y - 0.5, 1) + 0.5
        return Window(float(x), float(y), inner.side * self.side / size, inner.angle + self.angle)

    def matrix(self, size: int) -> np.ndarray:
        """The 2x3 map from a crop's (column, row) indices to the picture's."""
        cos, sin = (turn(self.angle) * self.side / size for turn in (math.cos, math.sin))
        middle = (size - 1) / 2
        x, y = self.x - 0.5 - (cos - sin) * middle, self.y - 0.5 - (sin + cos) * middle
        return np.array([[cos, -sin, x], [sin, cos, y]])

    def crop_indices(self, indices: np.ndarray, size: int) -> np.ndarray:
        """Where the picture's (column, row) indices fall in a crop of `size` pixels: `matrix`, inverted."""
        inverse = cv2.invertAffineTransform(self.matrix(size))
        return indices @ inverse[:, :2].T + inverse[:, 2]

    def slices(self, shape: tuple[int, ...], *, margin: float = 0) -> tuple[slice, slice]:
        """The rows and columns of a picture that the window touches."""
        reach = self.side / 2 * (abs(math.cos(self.angle)) + abs(math.sin(self.angle))) + margin

        def span(centre: float, length: int) -> slice:
            ends = (math.floor(centre - reach), math.ceil(centre + reach))
            return slice(*(min(max(end, 0), length) for end in ends))

        return span(self.y, shape[0]), span(self.x, shape[1])


def surround(pixels: np.ndarray, window: Window, size: int) -> tuple[np.ndarray, Window]:
    """The part of a picture that a crop of `size` pixels needs, halved as often as that allows.

    Returns the part, and the window on it.
    """
    rows, columns = window.slices(pixels.shape, margin=2 * window.side / size + 1)
    pixels, window = pixels[rows, columns], window.on_grid(left=columns.start, top=rows.start)
    while window.side > _MOST_LINEAR_SHRINK * size and min(pixels.shape[:2]) >= 2:
        height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
        pixels = cv2.resize(pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
        window = window.on_grid(step=2)
    return pixels, window


def crop(pixels: np.ndarray, window: Window, size: int) -> np.ndarray:
    """A window's content at `size` by `size` pixels, black where it runs off the picture."""
    pixels, window = surround(pixels, window, size)
    if pixels.size == 0:
        return np.zeros((size, size, *pixels.shape[2:]), pixels.dtype)
    return cv2.warpAffine(
        pixels, window.matrix(size), (size, size), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    )


def uncrop(values: np.ndarray, window: Window, rows: slice, columns: slice, *, outside: float) -> np.ndarray:
    """One channel of a window's crop, interpolated onto those rows and columns of the picture."""
    matrix = window.on_grid(left=columns.start, top=rows.start).matrix(len(values))
    extent = (columns.stop - columns.start, rows.stop - rows.start)
    return cv2.warpAffine(values, matrix, extent, flags=cv2.INTER_LINEAR, borderValue=(outside,))


def ellipse_window(region: np.ndarray) -> Window:
    """A window on a region's centroid, whose side is the long axis of the region's best ellipse."""
    moments = cv2.moments(region.astype(np.uint8), binaryImage=True)
    area = moments["m00"]
    spread = np.array([[moments["mu20"], moments["mu11"]], [moments["mu11"], moments["mu02"]]]) / area
    variance = np.linalg.eigvalsh(spread)[-1] + 1 / 12  # a pixel is a unit square, not a point
    return Window(moments["m10"] / area + 0.5, moments["m01"] / area + 0.5, 4 * math.sqrt(variance))
