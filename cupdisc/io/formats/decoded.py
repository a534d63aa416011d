"""What every format's reader gives, and the limits that they share."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from cupdisc.core.acquisition import Eye
from cupdisc.core.errors import NO_MEMORY, PhotoError, is_out_of_memory
from cupdisc.core.frame import PLAIN, Frame
from cupdisc.io.formats.voxel_grid import VoxelGrid

_POSSIBLE_DISC_MM = (0.2, 10)
_OVERSHOOT = 0.15  # below black, as sharpening or resampling leaves

MOST_PIXELS = 150_000_000
TOO_LARGE = f"the picture has more than {MOST_PIXELS // 1_000_000} megapixels"


@dataclass(frozen=True)
class Header:
    """All that is taken from a file besides its pixels.

    Attributes:
        pixel_size: an upright pixel's width and height on the retina, in millimetres.
        voxel_grid: a NIfTI file's geometry, for its mask.
        exif_orientation: has been applied to the pixels.
    """

    eye: Eye | None = None
    pixel_size: tuple[float, float] | None = None
    voxel_grid: VoxelGrid | None = None
    frame: Frame = PLAIN
    exif_orientation: int = 1

    @classmethod
    def of_grid(
        cls, axes: str, sides: tuple[float, float] | None, *, millimetres: float | None, **others: Any
    ) -> "Header":
        """As for `Frame.of`. `millimetres` is the unit of `sides`, where that is known."""
        sides = sides if sides and all(0 < side < math.inf for side in sides) else None
        frame, size = Frame.of(axes, sides), None
        if sides and millimetres and sides != (1, 1):  # which converters write where they know no size
            size = frame.upright_sides((sides[0] * millimetres, sides[1] * millimetres))
        return cls(pixel_size=size, frame=frame, **others)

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
        if is_out_of_memory(error):
            raise PhotoError(NO_MEMORY) from None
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
    8, 10, 12, 14 and 16 that holds the largest value. Fractions run from 0 to 1.
    """
    values = np.atleast_3d(values)
    colours = values[..., :3] if values.shape[2] > 2 else values[..., [0, 0, 0]]
    if colours.dtype.kind == "f":
        colours = np.nan_to_num(colours)
        if colours.min() < -_OVERSHOOT * colours.max():
            raise PhotoError(
                f"its values run from {colours.min():.2g} to {colours.max():.2g}, as after normalising, "
                "so black is not known; give them from 0 to 1, or from 0 to 255"
            )
        colours = (colours * 255 if colours.max() < 2 else colours).round()
    if colours.dtype != np.uint8:
        colours = colours.clip(0, 2**16 - 1).astype(np.uint16)
        colours = (colours >> ((bits or _bits_in_use(colours)) - 8)).astype(np.uint8)
    if values.shape[2] in (2, 4) and values[..., -1].any():
        # What a transparent surround hides may be any colour. A camera's surround is black.
        colours = colours * (values[..., -1:] > 0)
    return np.ascontiguousarray(colours)


def _bits_in_use(values: np.ndarray) -> int:
    largest = values.max()
    if largest > 255 and not (values[::8, ::8] % 257).any():  # bytes that were widened, of a dark photo too
        return 16
    return next(bits for bits in (8, 10, 12, 14, 16) if largest < 2**bits)


def one_picture(shape: Sequence[int], channels: int = 1) -> None:
    """Check a volume's size. Up to four slices of single values are a picture's channels."""
    width, height, *others = *shape, 1
    slices = math.prod(others)
    check_size(width, height, slices if channels > 1 or slices > 4 else 1)
    if channels > 4:
        raise PhotoError(f"the picture has {channels} channels, where a photo has up to four")


def patient_axes(directions: np.ndarray) -> str:
    """For `Frame.of`, from the first two axes as rows, toward the patient's left, back and head."""
    nearest = np.abs(directions).argmax(axis=1)
    return "".join(
        ("LPH" if row[at] >= 0 else "RAF")[at] for row, at in zip(directions, nearest, strict=True)
    )
