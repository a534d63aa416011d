"""Reading outlines that people drew."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import ImageOps

from cupdisc.errors import CupdiscError, PhotoError
from cupdisc.outlines import CUP, RIM
from cupdisc.photo import open_image

# Each encoding's values for background, rim and cup. Two values outline the disc alone.
_ENCODINGS = [(0, 1, 2), (255, 128, 0), (0, 128, 255), (0, 1), (0, 128), (0, 255), (255, 128), (255, 0)]


def read_label(files: Sequence[Path], shape: tuple[int, int] | None) -> np.ndarray:
    """The truth for a photo, whose `shape` it must have if that is known: 0 background, 1 rim, 2 cup.

    `files` is one mask, or Drishti-GS's soft maps of the disc and of the cup, where the truth
    is what all graders agree on.
    """
    maps = [_read_values(file, shape) for file in files]
    if len(maps) == 1:
        return _decode(maps[0], files[0])
    disc, cup = (soft_map == 255 for soft_map in maps)
    if not disc.any():
        raise CupdiscError(f"{files[0]} has no pixel on which all graders agree")
    return np.where(cup & disc, np.uint8(CUP), disc * np.uint8(RIM))


def _read_values(file: Path, shape: tuple[int, int] | None) -> np.ndarray:
    try:
        with open_image(file) as image:
            upright = ImageOps.exif_transpose(image)
            # A coloured palette only shows the classes; a grey one stands for its grey levels.
            coloured = (
                upright.mode == "P" and np.ptp(np.reshape(upright.getpalette() or [], (-1, 3)), axis=1).any()
            )
            values = np.asarray(upright if coloured or upright.mode.startswith("I") else upright.convert("L"))
    except PhotoError as error:
        raise CupdiscError(f"{file}: {error}") from None
    if shape and values.shape != shape:
        height, width = values.shape
        raise CupdiscError(f"{file} is {width}x{height} pixels, but its photo is {shape[1]}x{shape[0]}")
    return values


def _checked(label: np.ndarray, file: Path) -> np.ndarray:
    rim_rows, cup_rows = (np.flatnonzero((label == part).any(axis=1)) for part in (RIM, CUP))
    if len(cup_rows) and cup_rows[0] < rim_rows[0] and rim_rows[-1] < cup_rows[-1]:
        raise CupdiscError(f"{file} has its cup around its rim: the two values seem to be swapped")
    return label


def _decode(values: np.ndarray, file: Path) -> np.ndarray:
    present = set(np.flatnonzero(np.bincount(values.ravel())).tolist())
    border = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    background = np.bincount(border).argmax()
    if len(present) == 1:
        raise CupdiscError(f"{file} is blank: it outlines no disc")
    for encoding in _ENCODINGS:
        if present == set(encoding) and encoding[0] == background:
            classes = np.zeros(256, np.uint8)
            classes[list(encoding)] = range(len(encoding))
            return _checked(classes[values], file)
    raise CupdiscError(
        f"{file} holds {len(present)} different values from {min(present)} to {max(present)}; a mask gives "
        "background, rim and cup as 0/1/2, 255/128/0 or 0/128/255, in a lossless format such as PNG"
    )
