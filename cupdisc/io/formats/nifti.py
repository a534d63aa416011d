"""NIfTI files of one picture. As in ITK and 3D Slicer, the first axis runs right, and the second down."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from cupdisc.io.formats.decoded import Decoded, Header, as_rgb_bytes, check_size
from cupdisc.io.formats.voxel_grid import VoxelGrid

SUFFIXES = (".nii", ".nii.gz")

_MILLIMETRES = {"meter": 1000, "mm": 1, "micron": 0.001}


def is_nifti(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def decode(path: Path) -> Decoded:
    values, image = read_nifti(path)
    pixels = as_rgb_bytes(values)
    unit = _MILLIMETRES.get(image.header.get_xyzt_units()[0])
    width, height = map(float, image.header.get_zooms()[:2])
    # Converters write a size of 1 where they know none.
    pixel_size = (width * unit, height * unit) if unit and (width, height) != (1, 1) else None
    return Decoded.in_full(pixels, Header(None, pixel_size, VoxelGrid(image)))


def read_nifti(path: Path) -> tuple[np.ndarray, Any]:
    """A file's one picture, as (height, width, channels), and nibabel's image."""
    import nibabel

    image: Any = nibabel.load(path, mmap=False)
    width, height, *others = image.shape
    channels = int(np.prod(others))
    check_size(width, height, channels if image.get_data_dtype().names or channels > 4 else 1)
    values = np.asarray(image.dataobj)
    if values.dtype.names:
        values = structured_to_unstructured(values)
    return values.reshape(width, height, -1).transpose(1, 0, 2), image
