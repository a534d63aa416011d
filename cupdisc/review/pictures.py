"""Photos as the browser gets them: upright, on their masks' grid, with nothing of their files' headers."""

from pathlib import Path

import numpy as np

from cupdisc.analysis.drawing import encode
from cupdisc.core.geometry import Window
from cupdisc.io.formats import decode
from cupdisc.io.photo import Photo

_THUMBNAIL = 320


def whole_photo(file: Path) -> bytes:
    return encode(decode(file, np.inf).pixels, "JPEG", quality=95, subsampling=0)


def thumbnail(file: Path) -> bytes:
    photo = Photo(file)
    return encode(photo.crop(Window.around(photo.shape), _THUMBNAIL), "JPEG")
