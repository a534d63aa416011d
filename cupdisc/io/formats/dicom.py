"""DICOM photographs, through pydicom 2 or 3. Only the elements named here are read."""

import io
import re
import warnings
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cupdisc.core.acquisition import Eye
from cupdisc.core.errors import PhotoError, is_out_of_memory
from cupdisc.io.formats.decoded import MOST_PIXELS, Decoded, Header, as_rgb_bytes, check_size
from cupdisc.io.formats.raster import open_image
from cupdisc.io.subject import Subject, iso_date

SUFFIXES = (".dcm", ".dicom")

_EYES: dict[str, Eye] = {"R": "right", "L": "left"}
_PREAMBLE = 128
_META_START = (
    _PREAMBLE + 16
)  # after the prefix, and the element that gives the length of the file's own group
_LOSSY_JPEG = [f"1.2.840.10008.1.2.4.{process}" for process in (50, 51, 53, 55)]
_JPEG_FRAME = re.compile(rb"\xff[\xc0-\xc3\xf7]\x00[\x0b\x11].(..)(..)", re.DOTALL)
_COLOURS = (
    "RGB",
    "YBR_FULL",
    "YBR_FULL_422",
    "YBR_RCT",
    "YBR_ICT",
    "PALETTE COLOR",
    "MONOCHROME1",
    "MONOCHROME2",
)


def is_dicom(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_PREAMBLE + 4)
    # An old file has no preamble, and starts with its first group of tags.
    return start[_PREAMBLE:] == b"DICM" or (
        path.suffix.lower() in SUFFIXES and start.startswith((b"\x08\0", b"\x02\0"))
    )


def decode(path: Path) -> Decoded:
    try:
        data = _read(path)
        return Decoded.in_full(_pixels(data), _header(data))
    except Exception as error:
        if isinstance(error, PhotoError) or is_out_of_memory(error) or getattr(error, "errno", None):
            raise
        # Its text may quote the header.
        raise PhotoError("the file is truncated or damaged, or its compression is not supported") from None


@cache
def _pydicom() -> Any:
    import pydicom  # slow to import

    warnings.filterwarnings("ignore", module="pydicom")  # they quote values, and mend nothing for the user
    return pydicom


def _read(path: Path) -> Any:
    """With its pixels still on the disk, and their size checked."""
    pydicom = _pydicom()
    with path.open("rb") as file:
        if pydicom.uid.DeflatedExplicitVRLittleEndian.encode() in (start := file.read(1024)):
            file.seek(_META_START + int.from_bytes(start[_META_START - 4 : _META_START], "little"))
            _check_inflated_size(file)
    data = pydicom.dcmread(path, defer_size="64 KB", force=True)
    if "TransferSyntaxUID" not in data.file_meta:
        is_implicit = not start[4:6].isalpha()
        data.file_meta.TransferSyntaxUID = (
            pydicom.uid.ImplicitVRLittleEndian if is_implicit else pydicom.uid.ExplicitVRLittleEndian
        )
    if "PixelData" not in data or not data.get("Rows"):
        raise PhotoError("the file is truncated or damaged, or holds no picture")
    check_size(data.Columns, data.Rows, int(data.get("NumberOfFrames") or 1))
    return data


def _check_inflated_size(file: io.BufferedReader) -> None:
    """pydicom inflates such a file whole, before it reads its size."""
    inflater, size = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while block := file.read(2**14):
        if (size := size + len(inflater.decompress(block))) > MOST_PIXELS:
            raise PhotoError(f"the file inflates to more than {MOST_PIXELS // 10**6} MB")


def _pixels(data: Any) -> np.ndarray:
    pydicom, syntax = _pydicom(), data.file_meta.TransferSyntaxUID
    if (colours := data.PhotometricInterpretation) not in _COLOURS:
        raise PhotoError("its colours are not stored as RGB, YBR_FULL, a palette or grey")
    bits = data.BitsStored
    if syntax.is_compressed and syntax != pydicom.uid.RLELossless:
        stream = _stream_of(data)
        if bits == 8 and syntax in _LOSSY_JPEG:
            with open_image(io.BytesIO(stream)) as image:
                if image.mode == "RGB":
                    return _jpeg_colours(image, declared_rgb=colours == "RGB")
        values = _decoded(stream, data)
    else:
        if hasattr(data, "pixel_array_options"):
            data.pixel_array_options(raw=True)  # as pydicom 2 gives them
        values = data.pixel_array
    if colours == "PALETTE COLOR":
        return as_rgb_bytes(_palette_colours()(values, data))
    if bits > 16:
        values, bits = values >> (bits - 16), 16
    if colours == "MONOCHROME1":
        values = 2**bits - 1 - values
    pixels = as_rgb_bytes(values, bits if 8 < bits < 16 else None)
    return cv2.cvtColor(pixels[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB) if "YBR_FULL" in colours else pixels


def _stream_of(data: Any) -> bytes:
    """The one compressed frame."""
    encaps = _pydicom().encaps
    frames = getattr(encaps, "generate_frames", None)
    return next(
        frames(data.PixelData, number_of_frames=1)
        if frames
        else encaps.generate_pixel_data_frame(data.PixelData, 1)
    )


def _decoded(stream: bytes, data: Any) -> np.ndarray:
    """Of pydicom's own decoders for these, GDCM ends the process on a damaged file, and libjpeg is slow."""
    import imagecodecs

    if stream.startswith(b"\xff\xd8"):
        # The stream has a size of its own, after its first start-of-frame marker.
        size = _JPEG_FRAME.search(stream)
        check_size(*(int.from_bytes(side, "big") for side in size.groups()) if size else (0, 0))
        if data.file_meta.TransferSyntaxUID in _pydicom().uid.JPEGLSTransferSyntaxes:
            values = imagecodecs.jpegls_decode(stream)
            return np.moveaxis(values, 0, -1) if values.shape == (3, data.Rows, data.Columns) else values
        planes = "RGB" if data.SamplesPerPixel == 3 else None  # which leaves them as they are
        return imagecodecs.jpeg8_decode(stream, colorspace=planes, outcolorspace=planes)
    with open_image(io.BytesIO(stream)):
        return imagecodecs.jpeg2k_decode(stream)


def _palette_colours() -> Any:
    pydicom = _pydicom()
    return getattr(pydicom, "pixels", pydicom.pixel_data_handlers).apply_color_lut


def _jpeg_colours(image: Any, *, declared_rgb: bool) -> np.ndarray:
    """A JPEG's own markers count first, since exporters wrap an ordinary one and call it RGB.

    Without any, a decoder takes it for YBR. Only YBR is ever subsampled.
    """
    names, across, down, _ = zip(*image.layer, strict=True)
    is_marked = "jfif" in image.info or "adobe_transform" in image.info or bytes(names) == b"RGB"
    if declared_rgb and not is_marked and len(set(zip(across, down, strict=True))) == 1:
        image.draft("YCbCr", None)  # which leaves the three planes as they are
    return np.asarray(image)


def _header(data: Any) -> Header:
    eye = _EYES.get(_values(data, "ImageLaterality") or _values(data, "Laterality"))
    axes = "".join(each[:1] for each in _values(data, "PatientOrientation").split("\\"))
    for name, millimetres in (("PixelSpacing", 1), ("PixelAspectRatio", None)):
        try:
            between_rows, between_columns = map(float, _values(data, name).split("\\"))
        except ValueError:
            continue
        return Header.of_grid(axes, (between_columns, between_rows), millimetres=millimetres, eye=eye)
    return Header.of_grid(axes, None, millimetres=None, eye=eye)


def _values(data: Any, name: str) -> str:
    """An element's text as it is stored, so that one that is not valid spoils no other."""
    element = data.get_item(_pydicom().datadict.tag_for_keyword(name))
    value = element.value if element else None
    return value.decode("ascii", "replace").strip(" \0") if isinstance(value, bytes) else ""


def read_subject(path: Path) -> Subject:
    """The patient's id, and the day on which the photo was taken. Call this only where the user has asked."""
    dates = ("AcquisitionDateTime", "AcquisitionDate", "ContentDate", "SeriesDate", "StudyDate")
    with suppress(Exception):  # a file that cannot be read has a failed row, which says why
        if is_dicom(path):
            data = _read(path)
            patient = str(data.get("PatientID") or "").strip()
            for name in dates:
                with suppress(ValueError):
                    return Subject(patient=patient, date=iso_date(_values(data, name)[:8]))
            return Subject(patient=patient)
    return Subject()
