"""Reading a photo, at no more resolution than the step in hand needs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from cupdisc import geometry
from cupdisc.errors import CupdiscError, PhotoError

MOST_PIXELS = 150_000_000
LEAST_SIDE = 32

# A whole photo of this many pixels across has a disc large enough for the crop, so most are decoded once.
_FIRST_SIDE = 1000
_MOST_ENLARGEMENT = 4 / 3

PhotoSource = str | os.PathLike[str] | np.ndarray


@contextmanager
def open_image(path: Path) -> Iterator[Image.Image]:
    """Open an image file. Failures, those of decoding it included, become a `PhotoError`."""
    too_large = PhotoError(f"the picture has more than {MOST_PIXELS // 1_000_000} megapixels")
    try:
        with Image.open(path) as image:
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise PhotoError("the file is empty, damaged or not a picture") from None
    except PhotoError:
        raise
    except Exception as error:  # on a damaged file, Pillow's decoders raise errors of many kinds
        raise PhotoError(f"the file cannot be read: {getattr(error, 'strerror', None) or error}") from None


class Photo:
    """An upright RGB photo. `shape` and all windows are on its full grid.

    `pixels` may be coarser than that grid, by the factor `step`: a JPEG is decoded at a half,
    a quarter or an eighth of its size until a crop needs more.
    """

    def __init__(self, source: PhotoSource) -> None:
        self.step = 1
        if isinstance(source, np.ndarray):
            self.pixels = _checked_array(source)
            self.shape: tuple[int, int] = source.shape[:2]
        else:
            self._path = Path(source)
            self._decode(_FIRST_SIDE)
        if min(self.shape) < LEAST_SIDE:
            raise PhotoError(f"the picture is less than {LEAST_SIDE} pixels wide or high")

    def crop(self, window: geometry.Window, size: int) -> np.ndarray:
        """A window's content as (size, size, 3) bytes."""
        return geometry.crop(*self.surround(window, size), size)

    def surround(self, window: geometry.Window, size: int) -> tuple[np.ndarray, geometry.Window]:
        """The pixels that a crop of `size` needs, and the window on them."""
        coarsest_step = window.side / size * _MOST_ENLARGEMENT
        if self.step > max(coarsest_step, 1):
            self._decode(max(self.shape) / coarsest_step)
        return geometry.surround(self.pixels, window.on_grid(step=self.step), size)

    def _decode(self, least_side: float) -> None:
        with open_image(self._path) as image:
            if image.mode.startswith(("I", "F")):  # converting would clip these to white
                raise PhotoError("the picture is grey with more than 8 bits a pixel, which is not supported")
            width, height = image.size
            step = next((step for step in (8, 4, 2) if max(width, height) / step >= least_side), 1)
            # A reduced decode rounds up at the far edges, which a turn would move to the origin.
            upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
            if upright and step > 1 and min(width, height) >= LEAST_SIDE:
                image.draft("RGB", (width // step, height // step))
            self.step = round(width / image.width)
            ImageOps.exif_transpose(image, in_place=True)
            self.pixels = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
            self.shape = (height, width) if upright else (image.height, image.width)


def is_grey(pixels: np.ndarray) -> bool:
    return np.array_equal(pixels[..., 0], pixels[..., 1])


def _checked_array(array: np.ndarray) -> np.ndarray:
    if array.dtype != np.uint8 or array.ndim != 3 or array.shape[2] not in (3, 4):
        raise CupdiscError(
            "a photo array must be RGB or RGBA bytes, of type uint8 and shape (height, width, 3 or 4); "
            f"this one is {array.dtype} of shape {array.shape}"
        )
    return np.ascontiguousarray(array[..., :3])
