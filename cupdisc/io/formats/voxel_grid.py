"""The geometry of a NIfTI photo, which its mask takes over."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class VoxelGrid:
    """A file's geometry. The rest of its header is not passed on, since its text may name a patient."""

    image: Any

    def encode_mask(self, mask: np.ndarray) -> bytes:
        """A mask in this geometry, as the content of a `.nii` file."""
        source = self.image.header
        volume = type(self.image)(mask.T if len(self.image.shape) == 2 else mask.T[..., np.newaxis], None)
        volume.header.set_qform(source.get_qform(), int(source["qform_code"]))
        volume.header.set_sform(source.get_sform(), int(source["sform_code"]))
        volume.header.set_xyzt_units(source.get_xyzt_units()[0])
        volume.header.set_intent("label")
        return volume.to_bytes()
