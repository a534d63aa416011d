"""A mask file's values, before anything is known about what they mean."""

from pathlib import Path

import numpy as np
from PIL import ImageOps

from cupdisc.core.errors import PhotoError
from cupdisc.io.formats import itk_files, nifti, raster
from cupdisc.io.formats.decoded import check_size, reading
from cupdisc.io.labels.contours import is_contour_file

MASK_SUFFIXES = (*raster.SUFFIXES, *nifti.SUFFIXES, *itk_files.SUFFIXES)

_OFFSET, _FIRST_SEGMENT, _SECOND_SEGMENT = (
    "Segmentation_ReferenceImageExtentOffset",
    "Segment0_Name",
    "Segment1_Name",
)


def is_mask_file(path: Path) -> bool:
    return path.name.lower().endswith(MASK_SUFFIXES) or is_contour_file(path)


def read_layers(file: Path, shape: tuple[int, int] | None) -> list[np.ndarray]:
    """One array of values, or one for each layer of overlapping segments. A colour mask has a third axis."""
    with reading(file):
        if nifti.is_nifti(file):
            values, _ = nifti.read_nifti(file)
        elif itk_files.is_itk_file(file):
            values = _read_segments(file, shape)
        else:
            return [_read_raster(file)]
    return list(np.moveaxis(values, 2, 0)) if values.shape[2] < 3 else [values]


def _read_raster(file: Path) -> np.ndarray:
    with raster.open_image(file) as image:
        if image.format == "TIFF":
            check_size(*image.size, getattr(image, "n_frames", 1))
        ImageOps.exif_transpose(image, in_place=True)
        # A coloured palette only shows the classes; a grey one stands for its grey levels.
        if image.mode == "P" and np.ptp(np.reshape(image.getpalette() or [], (-1, 3)), axis=1).any():
            return np.asarray(image)
        if image.mode.startswith(("I", "F")):
            return np.asarray(image)
        if image.mode in ("1", "L", "P"):
            return np.asarray(image.convert("L"))
        # Through premultiplied alpha, so that all that is transparent has one value.
        return np.asarray(image.convert("RGBA").convert("RGBa"))


def _read_segments(file: Path, shape: tuple[int, int] | None) -> np.ndarray:
    values, _, fields = itk_files.read_with_itk(file, "Segment")
    if _SECOND_SEGMENT not in fields and fields.get(_FIRST_SEGMENT, "").lower().endswith("cup"):
        raise PhotoError("its only segment is the cup; the disc must be outlined too")
    # 3D Slicer can save just the box around the segments, and says where that lies.
    left, top, *_ = map(int, fields.get(_OFFSET, "0 0").split())
    if left <= 0 and top <= 0:
        return values
    height, width = shape or (0, 0)
    below, right = max(height - top - values.shape[0], 0), max(width - left - values.shape[1], 0)
    check_size(left + values.shape[1], top + values.shape[0])
    return np.pad(values, [(top, below), (left, right), (0, 0)])
