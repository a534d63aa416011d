"""The geometry of a NIfTI photo, which its mask takes over."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class VoxelGrid:
    """A file's geometry. The rest of its header is not passed on, since its text may name a patient."""

    image: Any

    def mask_header(self) -> bytes:
        """What comes before the voxels in the `.nii` file of a mask in this geometry."""
        source, blank = self.image.header, np.zeros(self.image.shape[:2], np.uint8)
        volume = type(self.image)(blank if len(self.image.shape) == 2 else blank[..., np.newaxis], None)
        volume.header.set_qform(source.get_qform(), int(source["qform_code"]))
        volume.header.set_sform(source.get_sform(), int(source["sform_code"]))
        volume.header.set_xyzt_units(source.get_xyzt_units()[0])
        volume.header.set_intent("label")
        return volume.to_bytes()[: -blank.size]
