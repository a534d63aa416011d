"""JPEG, PNG, TIFF, BMP, PPM and WebP."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageFile, ImageOps, UnidentifiedImageError

from cupdisc.core.errors import PhotoError
from cupdisc.io.formats.decoded import TOO_LARGE, Decoded, as_rgb_bytes, check_size

SUFFIXES = (".bmp", ".jfif", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*")

_IN_PLANES = 2


@contextmanager
def open_image(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Open a file by its content, and check its size before any pixel is decoded."""
    try:
        with Image.open(path) as image:
            check_size(*image.size)
            yield image
    except Image.DecompressionBombError:
        raise PhotoError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise PhotoError("the file is damaged, or not a picture in a form that is supported") from None


def decode(path: Path, least_side: float) -> Decoded:
    with open_image(path) as image:
        if _has_deep_colour(image):
            pixels = _decode_deep_colour(path, image.getexif() if image.format == "TIFF" else None)
            return Decoded.in_full(pixels)
        width, height = image.size
        step = next((step for step in (8, 4, 2) if max(width, height) / step >= least_side), 1)
        # A reduced decode rounds up at the far edges, which a turn would move to the origin.
        upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
        if upright and 1 < step <= min(width, height):
            image.draft("RGB", (width // step, height // step))
        step = round(width / image.width)
        ImageOps.exif_transpose(image, in_place=True)
        return Decoded(_rgb_bytes(image), (height, width) if upright else (image.height, image.width), step)


def _rgb_bytes(image: Image.Image) -> np.ndarray:
    if image.mode == "CMYK" and (profile := image.info.get("icc_profile")):
        return np.asarray(
            ImageCms.profileToProfile(
                image, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode="RGB"
            )
        )
    if not image.mode.startswith(("RGB", "I", "F")):  # converting would clip deep grey to white
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    return as_rgb_bytes(np.asarray(image))


def _has_deep_colour(image: ImageFile.ImageFile) -> bool:
    """Pillow keeps only the high byte of such a file, which turns 12-bit data black."""
    if not image.mode.startswith("RGB"):
        return False
    if image.format == "TIFF":
        return np.max(image.getexif()[ExifTags.Base.BitsPerSample]) > 8
    if image.format == "PPM":
        return image.tile[0].codec_name != "raw"
    return image.format == "PNG" and ";16" in str(image.tile[0].args)


def _decode_deep_colour(path: Path, tiff_tags: Image.Exif | None) -> np.ndarray:
    if tiff_tags and tiff_tags.get(ExifTags.Base.PlanarConfiguration) == _IN_PLANES:
        import tifffile  # OpenCV scrambles these

        image = Image.fromarray(as_rgb_bytes(np.moveaxis(tifffile.imread(path, key=0), 0, -1)))
        image.getexif()[ExifTags.Base.Orientation] = tiff_tags.get(ExifTags.Base.Orientation, 1)
        return np.asarray(ImageOps.exif_transpose(image))
    # From memory, since OpenCV opens only ASCII names on Windows. It applies the orientation itself.
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if values is None:
        raise PhotoError("the file is truncated or damaged")
    return as_rgb_bytes(values[..., ::-1])
