"""How a file's grid lies on the eye, where its header says that it is turned or its pixels are not square.

Outlines and masks stay on the file's grid. The networks and the measurements see it upright.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from cupdisc.core.outlines import Outlines

# Within the first, a difference is rounding. Past the second, it is no camera's.
_LEAST_STRETCH, _MOST_STRETCH = 1.02, 4
# The patient's directions in which the rows and the columns run, in files whose writer knew none.
_MEANINGLESS = ("", "LP", "RA")


@dataclass(frozen=True)
class Frame:
    """
    Attributes:
        transposed, flip_x, flip_y: what turns the grid upright, in this order.
        aspect: a pixel's height over its width, once it is upright.
        is_doubtful: the header turns or mirrors the grid, but does not say which way is up.
    """

    transposed: bool = False
    flip_x: bool = False
    flip_y: bool = False
    aspect: float = 1.0
    is_doubtful: bool = False

    @classmethod
    def of(cls, axes: str = "", sides: tuple[float, float] | None = None) -> "Frame":
        """
        Args:
            axes: where the grid runs to the right, and downward, in DICOM's letters. Upright is LF.
            sides: a pixel's width and height on the grid, in any unit.
        """
        if len(axes) == 2 and set(axes) & set("LR") and set(axes) & set("HF"):
            frame = cls(transposed=axes[0] in "HF", flip_x="R" in axes, flip_y="H" in axes)
        else:
            frame = cls(is_doubtful=axes not in _MEANINGLESS)
        width, height = frame.upright_sides(sides or (1, 1))
        is_stretched = (
            min(width, height) > 0 and _LEAST_STRETCH < max(width / height, height / width) <= _MOST_STRETCH
        )
        return replace(frame, aspect=height / width) if is_stretched else frame

    @property
    def is_plain(self) -> bool:
        return not (self.transposed or self.flip_x or self.flip_y) and self.aspect == 1

    def upright_sides(self, sides: tuple[float, float]) -> tuple[float, float]:
        return (sides[1], sides[0]) if self.transposed else sides

    def turned(self, values: np.ndarray) -> np.ndarray:
        """Upright, with its pixels as they are."""
        return np.ascontiguousarray((values.swapaxes(0, 1) if self.transposed else values)[self._steps])

    def upright(self, pixels: np.ndarray) -> np.ndarray:
        """With square pixels too."""
        right, down = self._stretch
        return cv2.resize(self.turned(pixels), None, fx=right, fy=down, interpolation=cv2.INTER_CUBIC)

    def stored(self, outlines: Outlines, shape: tuple[int, int]) -> Outlines:
        """Outlines on the `upright` picture, as they lie on a file's grid of that shape."""
        size = shape if self.transposed else shape[::-1]
        mask = cv2.resize(outlines.mask(), size, interpolation=cv2.INTER_NEAREST_EXACT)[self._steps]
        return Outlines.of_mask(np.ascontiguousarray(mask.T if self.transposed else mask))

    def upright_point(self, x: float, y: float, shape: tuple[int, int]) -> tuple[float, float]:
        x, y = np.multiply(self._flipped(*self.upright_sides((x, y)), shape), self._stretch).tolist()
        return x, y

    def stored_point(self, x: float, y: float, shape: tuple[int, int]) -> tuple[float, float]:
        return self.upright_sides(self._flipped(x / self._stretch[0], y / self._stretch[1], shape))

    def _flipped(self, x: float, y: float, shape: tuple[int, int]) -> tuple[float, float]:
        width, height = self.upright_sides(shape[::-1])
        return width - x if self.flip_x else x, height - y if self.flip_y else y

    @property
    def _steps(self) -> tuple[slice, slice]:
        return slice(None, None, -1 if self.flip_y else 1), slice(None, None, -1 if self.flip_x else 1)

    @property
    def _stretch(self) -> tuple[float, float]:
        return max(1 / self.aspect, 1), max(self.aspect, 1)


PLAIN = Frame()
