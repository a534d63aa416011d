"""Decoding image files, whatever their format, into upright RGB bytes."""

from pathlib import Path

from cupdisc.io.formats import dicom, nifti, raster
from cupdisc.io.formats.decoded import Decoded, reading


def decode(path: Path, least_side: float) -> Decoded:
    """A photo's pixels, reduced where that is quick and leaves `least_side` of them along its longer side."""
    with reading(path):
        if nifti.is_nifti(path):
            return nifti.decode(path)
        return dicom.decode(path) if dicom.is_dicom(path) else raster.decode(path, least_side)
