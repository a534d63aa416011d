"""What every format's reader gives, and the limits that they share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cupdisc.core.acquisition import Eye
from cupdisc.core.errors import PhotoError
from cupdisc.io.formats.voxel_grid import VoxelGrid

_POSSIBLE_DISC_MM = (0.2, 10)

MOST_PIXELS = 150_000_000
TOO_LARGE = f"the picture has more than {MOST_PIXELS // 1_000_000} megapixels"


@dataclass(frozen=True)
class Header:
    """All that is taken from a file besides its pixels.

    Attributes:
        pixel_size: a pixel's width and height on the retina, in millimetres.
        voxel_grid: a NIfTI file's geometry, for its mask.
    """

    eye: Eye | None = None
    pixel_size: tuple[float, float] | None = None
    voxel_grid: VoxelGrid | None = None

    def likely_pixel_size(self, disc_height: int) -> tuple[float, float] | None:
        """None where no disc is that size: converters also store that of a screen's or a printer's dots."""
        size, (least, most) = self.pixel_size, _POSSIBLE_DISC_MM
        return size if size and least < disc_height * size[1] < most else None


@dataclass(frozen=True)
class Decoded:
    """`pixels` are coarser than the photo's own grid, which has `shape`, by the factor `step`."""

    pixels: np.ndarray
    shape: tuple[int, int]
    step: int = 1
    header: Header = Header()

    @classmethod
    def in_full(cls, pixels: np.ndarray, header: Header = header) -> "Decoded":
        return cls(pixels, (pixels.shape[0], pixels.shape[1]), 1, header)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong in reading a file into a `PhotoError`."""
    try:
        if not path.stat().st_size:
            raise PhotoError("the file is empty")
        yield
    except PhotoError:
        raise
    except Exception as error:  # on a damaged file, decoders raise errors of many kinds
        if cause := getattr(error, "strerror", None):
            raise PhotoError(f"the file cannot be read: {cause}") from None
        detail = str(error).replace(str(path), path.name).split("\n")[0]
        raise PhotoError(f"the file is truncated or damaged: {detail}") from None


def check_size(width: int, height: int, frames: int = 1) -> None:
    if width * height > MOST_PIXELS:
        raise PhotoError(TOO_LARGE)
    if frames > 1:
        raise PhotoError(f"the file is a stack of {frames} pictures, not one photo")


def as_rgb_bytes(values: np.ndarray, bits: int | None = None) -> np.ndarray:
    """Grey, RGB or RGBA values of any depth as (height, width, 3) bytes.

    Files seldom say how many of their 16 bits are in use, so by default it is the least of
    8, 12 and 16 that holds the largest value. Fractions run from 0 to 1.
    """
    values = np.atleast_3d(values)
    colours = values[..., :3] if values.shape[2] > 2 else values[..., [0, 0, 0]]
    if colours.dtype.kind == "f":
        colours = np.nan_to_num(colours)
        colours = (colours * 255 if colours.max() < 2 else colours).round()
    if colours.dtype != np.uint8:
        colours = colours.clip(0, 2**16 - 1).astype(np.uint16)
        bits = bits or next(depth for depth in (8, 12, 16) if colours.max() < 2**depth)
        colours = (colours >> (bits - 8)).astype(np.uint8)
    if values.shape[2] in (2, 4) and values[..., -1].any():
        # What a transparent surround hides may be any colour. A camera's surround is black.
        colours = colours * (values[..., -1:] > 0)
    return np.ascontiguousarray(colours)
