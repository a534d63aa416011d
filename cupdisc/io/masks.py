"""Masks as cupdisc writes them: 0 background, 1 rim, 2 cup."""

import gzip
import io
import zlib

import numpy as np
from PIL import Image

from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR


def encode_mask(mask: np.ndarray) -> bytes:
    """A PNG with a palette, so that viewers show the classes."""
    image = Image.fromarray(mask)
    image.putpalette([0, 0, 0, *DISC_COLOUR, *CUP_COLOUR])
    content = io.BytesIO()
    image.save(content, "PNG", compress_type=zlib.Z_RLE)
    return content.getvalue()


def encode_nifti_mask(mask: np.ndarray, header: bytes, *, compressed: bool = True) -> bytes:
    """The mask of a NIfTI photo, behind the header that its `VoxelGrid` gives."""
    content = header + mask.tobytes()
    return gzip.compress(content, 1, mtime=0) if compressed else content
