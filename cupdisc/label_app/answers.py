"""A result in the forms that viewers ask for."""

import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.formats.itk_files import encode_volume
from cupdisc.io.masks import encode_mask, encode_nifti_mask
from cupdisc.label_app.copies import geometry_of

_MASK_FORMATS = (".png", ".nrrd", ".seg.nrrd", ".nii", ".nii.gz")


def mask_file(result: Segmentation, photo: Path, suffix: str) -> Path:
    """A temporary file, which MONAI Label removes. A volume has the shape (width, height, 1)."""
    if suffix not in _MASK_FORMATS:
        raise CupdiscError(f"result_extension must be one of {', '.join(_MASK_FORMATS)}, which lose nothing")
    with tempfile.NamedTemporaryFile(suffix=suffix, delete=False) as stream:
        file = Path(stream.name)
    if suffix == ".png":
        file.write_bytes(encode_mask(result.mask))
    elif suffix.startswith(".nii") and (grid := result.context.header.voxel_grid):
        file.write_bytes(
            encode_nifti_mask(result.mask, grid.mask_header(), compressed=suffix.endswith(".gz"))
        )
    else:
        file.write_bytes(encode_volume(result.mask, suffix, like=geometry_of(photo)))
    return file


def as_json(result: Segmentation) -> dict[str, Any]:
    """The status, the measurements, and the outlines as polygons where CVAT looks for them."""
    outlines = result.outlines
    tolerance = max(0.5, len(outlines.disc) / 300)  # few enough corners to be moved by hand
    elements = []
    for label, contour in zip(("disc", "cup"), outlines.contours, strict=True):
        if len(contour):
            corners = cv2.approxPolyDP(contour.astype(np.int32), tolerance, closed=True)
            elements.append({"label": label, "contours": [corners.reshape(-1, 2).tolist()]})
    return {
        "status": result.status,
        "reason": result.reason,
        "quality": result.quality,
        "measurements": vars(result.measurements),
        "annotations": [{"annotation": {"elements": elements}}],
    }
