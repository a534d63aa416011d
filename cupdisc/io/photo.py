"""A photo, decoded at no more resolution than the step in hand needs."""

import os
from pathlib import Path

import numpy as np

from cupdisc.core import geometry
from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.io.formats import decode
from cupdisc.io.formats.decoded import Decoded, as_rgb_bytes, check_size

LEAST_SIDE = 32

# A whole photo of this many pixels across has a disc large enough for the crop, so most are decoded once.
_FIRST_SIDE = 1000
_MOST_ENLARGEMENT = 4 / 3

PhotoSource = str | os.PathLike[str] | np.ndarray


class Photo:
    """An upright RGB photo. `shape` and all windows are on its full grid.

    `pixels` may be coarser than that grid, by the factor `step`: a JPEG is decoded at a half,
    a quarter or an eighth of its size until a crop needs more.
    """

    def __init__(self, source: PhotoSource) -> None:
        if isinstance(source, np.ndarray):
            decoded = _of_array(source)
        else:
            self._path = Path(source)
            decoded = decode(self._path, _FIRST_SIDE)
        self.pixels, self.step = decoded.pixels, decoded.step
        self.shape, self.header = decoded.shape, decoded.header
        if min(self.shape) < LEAST_SIDE:
            raise PhotoError(f"the picture is less than {LEAST_SIDE} pixels wide or high")

    def crop(self, window: geometry.Window, size: int) -> np.ndarray:
        """A window's content as (size, size, 3) bytes."""
        return geometry.crop(*self.surround(window, size), size)

    def surround(self, window: geometry.Window, size: int) -> tuple[np.ndarray, geometry.Window]:
        """The pixels that a crop of `size` needs, and the window on them."""
        coarsest_step = window.side / size * _MOST_ENLARGEMENT
        if self.step > max(coarsest_step, 1):
            finer = decode(self._path, max(self.shape) / coarsest_step)
            self.pixels, self.step = finer.pixels, finer.step
        return geometry.surround(self.pixels, window.on_grid(step=self.step), size)


def _of_array(array: np.ndarray) -> Decoded:
    channels = array.shape[2:]
    if array.dtype.kind not in "uif" or array.ndim < 2 or channels not in [(), (3,), (4,)] or not array.size:
        raise CupdiscError(
            "a photo array must hold numbers, in the shape (height, width, 3) for RGB, (height, width, 4) "
            f"for RGBA or (height, width) for grey; this one is {array.dtype} of shape {array.shape}"
        )
    check_size(*array.shape[:2])
    return Decoded.in_full(as_rgb_bytes(array))
