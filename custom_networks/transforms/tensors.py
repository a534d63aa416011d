"""From pictures to tensors."""

import numpy as np
import torch
from monai.transforms import Transform

from cupdisc.runtime import network_input
from custom_networks.transforms.sample import Sample, picture_keys


class ToTensorsd(Transform):
    """Turns the bytes of `image` and `label` into channels-first tensors from 0 to 1."""

    def __call__(self, data: Sample) -> Sample:
        tensors = {
            key: torch.from_numpy(network_input(np.atleast_3d(data[key]))) for key in picture_keys(data)
        }
        return {**data, **tensors}
