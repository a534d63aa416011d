"""PAPILA's outlines: a text file for each part and expert, with the x and y of a corner on each line."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cupdisc.core.errors import CupdiscError

_MOST_BYTES = 1_000_000
_LARGEST_SIDE = 12_000  # of a photo that cannot be read


def is_contour_file(path: Path) -> bool:
    return bool(re.search(r"_(disc|cup)_exp\d\.txt$", path.name, re.IGNORECASE))


def read_contours(files: Sequence[Path], shape: tuple[int, int] | None) -> list[np.ndarray]:
    """The inside of each, on a grid of that shape, or else on one that holds them."""
    from skimage.draw import polygon  # slow to import

    contours = [_corners(file, shape or (_LARGEST_SIDE, _LARGEST_SIDE)) for file in files]
    width, height = np.concatenate(contours).max(axis=0).astype(int) + 3
    masks = [np.zeros(shape or (height, width), np.uint8) for _ in contours]
    for mask, corners in zip(masks, contours, strict=True):
        mask[polygon(corners[:, 1], corners[:, 0], mask.shape)] = 1
    return masks


def _corners(file: Path, shape: tuple[int, int]) -> np.ndarray:
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise ValueError(f"it is over {_MOST_BYTES // 10**6} MB")
        corners = np.loadtxt(file, ndmin=2, encoding="utf-8-sig")
        if corners.shape[1] != 2 or len(corners) < 3:
            raise ValueError("it needs three lines or more, with an x and a y on each")
    except (OSError, ValueError) as error:
        raise CupdiscError(f"{file} cannot be read as an outline: {error}") from None
    if not ((corners > -1) & (corners < np.array(shape[::-1]) + 1)).all():
        raise CupdiscError(f"{file} has corners outside its photo, which is {shape[1]}x{shape[0]} pixels")
    return corners
