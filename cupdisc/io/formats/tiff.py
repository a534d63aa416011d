"""TIFF files, whose photo may be any of their pages, and of any depth."""

from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from cupdisc.core.errors import PhotoError
from cupdisc.io.formats import raster
from cupdisc.io.formats.decoded import Decoded, as_rgb_bytes, check_size, one_picture

_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_MOST_PAGES = 50
_LARGEST_THUMBNAIL = 320


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


def decode(path: Path) -> Decoded:
    import tifffile  # slow to import

    with tifffile.TiffFile(path) as file:
        pages: list[Any] = list(islice(file.pages, _MOST_PAGES))
        page = _the_photo([*pages, *(each for top in pages for each in islice(top.pages or (), _MOST_PAGES))])
        number = next((at for at, each in enumerate(pages) if each is page), None)
        orientation = int(page.tags.valueof("Orientation", 1))
        header = raster.header_from(page.resolution, orientation)
        if number is not None and (
            page.bitspersample <= 8 or (page.samplesperpixel == 1 and page.bitspersample <= 32)
        ):
            with raster.open_image(path) as image:
                image.seek(number)
                return Decoded.in_full(raster.of_image(image, np.inf).pixels, header)
        values = page.asarray()
        values = np.moveaxis(values, 0, -1) if page.axes.startswith("S") else values
    return Decoded.in_full(raster.turned(as_rgb_bytes(values), orientation), header)


def _the_photo(pages: list[Any]) -> Any:
    """The largest page. All others must be thumbnails, masks, or its own smaller copies."""
    if not pages:
        raise PhotoError("the file is truncated or damaged")
    largest = max(pages, key=lambda page: page.imagewidth * page.imagelength)

    def is_photo(page: Any) -> bool:
        across, down = page.imagewidth / largest.imagewidth, page.imagelength / largest.imagelength
        is_small = max(page.imagewidth, page.imagelength) <= _LARGEST_THUMBNAIL
        is_copy = max(across, down) < 0.51 and (is_small or abs(across - down) < 0.02)
        return not (page.is_reduced or page.is_mask or is_copy)

    photos = sum(page is largest or is_photo(page) for page in pages)
    if photos >= _MOST_PAGES:
        raise PhotoError(f"the file is a stack of {_MOST_PAGES} pictures or more, not one photo")
    check_size(largest.imagewidth, largest.imagelength, photos)
    one_picture((largest.imagewidth, largest.imagelength, largest.imagedepth), largest.samplesperpixel)
    return largest
