"""Decoding image files, whatever their format, into upright RGB bytes."""

from pathlib import Path

from cupdisc.io.formats import dicom, itk_files, nifti, raster, tiff
from cupdisc.io.formats.decoded import Decoded, reading


def decode(path: Path, least_side: float) -> Decoded:
    """A photo's pixels, reduced where that is quick and leaves `least_side` of them along its longer side."""
    with reading(path):
        if nifti.is_nifti(path):
            return nifti.decode(path)
        if itk_files.is_itk_file(path):
            return itk_files.decode(path)
        if dicom.is_dicom(path):  # before TIFF, which its preamble may be
            return dicom.decode(path)
        return tiff.decode(path) if tiff.is_tiff(path) else raster.decode(path, least_side)
