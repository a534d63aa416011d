"""From pictures to tensors."""

from collections.abc import Iterable

import numpy as np
import torch
from monai.transforms import Transform

from cupdisc.inference.runtime import network_input
from custom_networks.transforms.sample import Sample, picture_keys


def batch_of(crops: Iterable[np.ndarray]) -> torch.Tensor:
    """Crops' bytes as one batch for a network."""
    return torch.from_numpy(np.stack([network_input(crop) for crop in crops]))


class ToTensorsd(Transform):
    """Turns the bytes of `image` and `label` into channels-first tensors from 0 to 1."""

    def __call__(self, data: Sample) -> Sample:
        tensors = {
            key: torch.from_numpy(network_input(np.atleast_3d(data[key]))) for key in picture_keys(data)
        }
        return {**data, **tensors}
