"""Ordinary picture files, through Pillow."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageFile, ImageOps, UnidentifiedImageError

from cupdisc.core.errors import PhotoError
from cupdisc.core.frame import Frame
from cupdisc.io.formats.decoded import TOO_LARGE, Decoded, Header, as_rgb_bytes, check_size

SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".tif", ".tiff", ".bmp", ".gif", ".webp"),
    *(".pgm", ".ppm", ".pnm", ".jp2", ".j2k", ".j2c", ".jpf", ".jpx", ".heic", ".heif", ".hif", ".avif"),
)
SIGNATURES = (b"\xff\xd8\xff", b"\x89PNG", b"II*\0", b"MM\0*")

_ANIMATED = (
    "GIF",
    "PNG",
    "WEBP",
    "AVIF",
)  # the other pictures of a JPEG or a HEIC file are previews or depth


@contextmanager
def open_image(source: Path | io.BytesIO) -> Iterator[ImageFile.ImageFile]:
    """Open a file by its content, and check its size before any pixel is decoded."""
    try:
        with _opened(source) as image:
            check_size(*image.size, getattr(image, "n_frames", 1) if image.format in _ANIMATED else 1)
            yield image
    except Image.DecompressionBombError:
        raise PhotoError(TOO_LARGE) from None
    except UnidentifiedImageError:
        raise PhotoError("the file is damaged, or not a picture in a form that is supported") from None


def _opened(source: Path | io.BytesIO) -> ImageFile.ImageFile:
    try:
        return Image.open(source)
    except UnidentifiedImageError:
        import pillow_heif  # only now, so that other photos do not wait for it

        pillow_heif.register_heif_opener()
        return Image.open(source)


def decode(path: Path, least_side: float) -> Decoded:
    with open_image(path) as image:
        if _has_deep_colour(image):
            return _decode_deep_colour(path, header_of(image))
        return of_image(image, least_side)


def of_image(image: Image.Image, least_side: float) -> Decoded:
    """This changes `image`."""
    (width, height), header = image.size, header_of(image)
    step = next((step for step in (8, 4, 2) if max(width, height) / step >= least_side), 1)
    # A reduced decode rounds up at the far edges, which a turn would move to the origin.
    upright = image.getexif().get(ExifTags.Base.Orientation, 1) == 1
    if (
        upright
        and header.frame.is_plain
        and 1 < step <= min(width, height)
        and image.format in ("JPEG", "MPO")
    ):
        image.draft("RGB", (width // step, height // step))
    step = round(width / image.width)
    ImageOps.exif_transpose(image, in_place=True)
    return Decoded(
        _rgb_bytes(image), (height, width) if upright else (image.height, image.width), step, header
    )


def header_of(image: Image.Image) -> Header:
    density = image.info.get("dpi") or image.info.get("jfif_density") or image.info.get("aspect") or (1, 1)
    return header_from(density, image.getexif().get(ExifTags.Base.Orientation, 1))


def header_from(density: tuple[float, float], orientation: int) -> Header:
    """`density` is the stored pixels in any length, across and down."""
    across, down = map(float, density[::-1] if orientation in (5, 6, 7, 8) else density)
    return Header(frame=Frame.of(sides=(down, across)), exif_orientation=orientation)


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
    if image.format == "PPM":
        return image.tile[0].codec_name != "raw"
    return image.format == "PNG" and ";16" in str(image.tile[0].args)


def _decode_deep_colour(path: Path, header: Header) -> Decoded:
    # From memory, since OpenCV opens only ASCII names on Windows. It applies the orientation itself.
    values = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_COLOR)
    if values is None:
        raise PhotoError("the file is truncated or damaged")
    return Decoded.in_full(as_rgb_bytes(values[..., ::-1]), header)


def turned(pixels: np.ndarray, orientation: int) -> np.ndarray:
    """Stored bytes, as an EXIF orientation shows them."""
    image = Image.fromarray(pixels)
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return np.asarray(ImageOps.exif_transpose(image))
