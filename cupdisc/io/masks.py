"""Masks as cupdisc writes them: 0 background, 1 rim, 2 cup."""

import gzip
import io
import zlib

import numpy as np
from PIL import Image

from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR
from cupdisc.io.formats.voxel_grid import VoxelGrid


def encode_mask(mask: np.ndarray) -> bytes:
    """A PNG with a palette, so that viewers show the classes."""
    image = Image.fromarray(mask)
    image.putpalette([0, 0, 0, *DISC_COLOUR, *CUP_COLOUR])
    content = io.BytesIO()
    image.save(content, "PNG", compress_type=zlib.Z_RLE)
    return content.getvalue()


def encode_nifti_mask(mask: np.ndarray, grid: VoxelGrid, *, compressed: bool = True) -> bytes:
    """The mask of a NIfTI photo, in that photo's geometry."""
    content = grid.encode_mask(mask)
    return gzip.compress(content, 1, mtime=0) if compressed else content
