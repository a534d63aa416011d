"""DICOM photographs. Only the tags below are read, so nothing about a patient can reach an output."""

import math
import mmap
from pathlib import Path

import cv2
import numpy as np

from cupdisc.core.acquisition import Eye
from cupdisc.core.errors import PhotoError
from cupdisc.io.formats.decoded import Decoded, Header, as_rgb_bytes
from cupdisc.io.formats.itk_files import read_with_itk

SUFFIXES = (".dcm", ".dicom")

_IMAGE_LATERALITY, _LATERALITY = "0020|0062", "0020|0060"
_PIXEL_SPACING, _BITS_STORED = "0028|0030", "0028|0101"
_EYES: dict[str, Eye] = {"R": "right", "L": "left"}
_PREAMBLE = 128
_COMPRESSED_PIXELS, _END_OF_PIXELS = b"\xe0\x7f\x10\0OB\0\0\xff\xff\xff\xff", b"\xfe\xff\xdd\xe0"


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_PREAMBLE + 4)
    # An old file has no preamble, and starts with its first group of tags.
    return start[_PREAMBLE:] == b"DICM" or (path.suffix.lower() in SUFFIXES and start.startswith(b"\x08\0"))


def decode(path: Path) -> Decoded:
    _check_complete(path)
    keys = [_IMAGE_LATERALITY, _LATERALITY, _PIXEL_SPACING, _BITS_STORED]
    values, tags = read_with_itk(path, "GDCMImageIO", keys)
    bits = int(tags.get(_BITS_STORED, 8))
    pixels = as_rgb_bytes(values, bits if 8 < bits < 16 else None)
    if _is_undeclared_ybr(pixels):
        pixels = cv2.cvtColor(pixels[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    eye = _EYES.get(tags.get(_IMAGE_LATERALITY) or tags.get(_LATERALITY, ""))
    return Decoded.in_full(pixels, Header(eye, _pixel_size(tags.get(_PIXEL_SPACING, ""))))


def _check_complete(path: Path) -> None:
    """Where compressed pixels break off, ITK takes what follows for a length, and allocates gigabytes."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = content.rfind(_COMPRESSED_PIXELS)
        if start >= 0 and content.find(_END_OF_PIXELS, start) < 0:
            raise PhotoError("the file is truncated")


def _is_undeclared_ybr(pixels: np.ndarray) -> bool:
    """Some exporters wrap an ordinary JPEG and call it RGB. Its third channel is then redness, about 128."""
    _, green, blue = pixels[::16, ::16].reshape(-1, 3).T
    return bool(blue.min() > 100 and blue.mean() > green.mean() + 10)


def _pixel_size(spacing: str) -> tuple[float, float] | None:
    try:
        between_rows, between_columns = map(float, spacing.split("\\"))
    except ValueError:
        return None
    sizes = (between_columns, between_rows)
    return sizes if all(0 < size < math.inf for size in sizes) else None
