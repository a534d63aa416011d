"""NIfTI files of one picture. As in ITK and 3D Slicer, the first axis runs right, and the second down."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from cupdisc.io.formats.decoded import Decoded, Header, as_rgb_bytes, one_picture, patient_axes
from cupdisc.io.formats.voxel_grid import VoxelGrid

SUFFIXES = (".nii", ".nii.gz")

_MILLIMETRES = {"meter": 1000, "mm": 1, "micron": 0.001}
_TO_DICOMS_AXES = np.array([-1, -1, 1])


def is_nifti(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES)


def decode(path: Path) -> Decoded:
    values, image = read_nifti(path)
    header = image.header
    width, height = map(float, header.get_zooms()[:2])
    is_placed = header["sform_code"] or header["qform_code"]
    axes = patient_axes(image.affine[:3, :2].T * _TO_DICOMS_AXES) if is_placed else ""
    unit, grid = _MILLIMETRES.get(header.get_xyzt_units()[0]), VoxelGrid(image)
    return Decoded.in_full(
        as_rgb_bytes(values), Header.of_grid(axes, (width, height), millimetres=unit, voxel_grid=grid)
    )


def read_nifti(path: Path) -> tuple[np.ndarray, Any]:
    """A file's one picture, as (height, width, channels), and nibabel's image."""
    import nibabel

    image: Any = nibabel.load(path, mmap=False)
    one_picture(image.shape, len(image.get_data_dtype().names or "1"))
    values = np.asarray(image.dataobj)
    if values.dtype.names:
        values = structured_to_unstructured(values)
    return values.reshape(*image.shape[:2], -1).transpose(1, 0, 2), image
