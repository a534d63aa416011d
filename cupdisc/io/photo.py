"""A photo, decoded at no more resolution than the step in hand needs."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cupdisc.core import geometry
from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.io.formats import decode, raster
from cupdisc.io.formats.decoded import Decoded, as_rgb_bytes, check_size

LEAST_SIDE = 32

# A whole photo of this many pixels across has a disc large enough for the crop, so most are decoded once.
_FIRST_SIDE = 1000
_MOST_ENLARGEMENT = 4 / 3

PhotoSource = str | os.PathLike[str] | Image.Image | ArrayLike


class Photo:
    """An RGB photo, with its EXIF orientation applied. `shape` and all windows are on its full grid.

    `pixels` may be coarser than that grid, by the factor `step`: a JPEG is decoded at a half,
    a quarter or an eighth of its size until a crop needs more.
    """

    def __init__(self, source: PhotoSource) -> None:
        if isinstance(source, str | os.PathLike):
            self._path = Path(source)
            decoded = decode(self._path, _FIRST_SIDE)
        elif isinstance(source, Image.Image):
            check_size(*source.size)
            decoded = raster.of_image(source.copy(), np.inf)
        else:
            decoded = _of_array(source)
        self.pixels, self.step = decoded.pixels, decoded.step
        self.shape, self.header = decoded.shape, decoded.header
        if min(self.shape) < LEAST_SIDE:
            raise PhotoError(f"the picture is less than {LEAST_SIDE} pixels wide or high")

    def upright(self) -> "Photo":
        """As the networks must see it, where its header has a frame."""
        frame = self.header.frame
        return self if frame.is_plain else Photo(frame.upright(self.pixels))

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


def _of_array(source: Any) -> Decoded:
    if hasattr(source, "detach"):  # a tensor, which may be on a GPU or of a type that NumPy lacks
        source = source.detach().cpu()
        source = source.float() if source.is_floating_point() else source
    given = np.asarray(source)
    array = given[0] if given.ndim == 4 and len(given) == 1 else given
    if array.ndim == 3 and len(array) <= 4 < array.shape[2]:
        array = np.moveaxis(array, 0, -1)
    channels = array.shape[2:]
    if (
        array.dtype.kind not in "uif"
        or array.ndim < 2
        or channels not in [(), (1,), (3,), (4,)]
        or not array.size
    ):
        raise CupdiscError(
            "a photo array must hold numbers, in the shape (height, width) for grey, or with 3 or 4 "
            f"channels first or last for RGB or RGBA; this one is {given.dtype} of shape {given.shape}"
        )
    check_size(*array.shape[:2])
    return Decoded.in_full(as_rgb_bytes(array))
