"""Sensor noise."""

import torch
from monai.transforms import RandomizableTransform

from custom_networks.transforms.sample import Sample


class RandNoised(RandomizableTransform):
    """As `RandGaussianNoised` on `image`, several times as fast. Its deviation is drawn from 0 to `std`."""

    def __init__(self, *, prob: float, std: float) -> None:
        super().__init__(prob)
        self.std = std

    def __call__(self, data: Sample) -> Sample:
        self.randomize(None)
        if not self._do_transform:
            return data
        random = torch.Generator().manual_seed(self.R.randint(2**31))
        noise = torch.randn(data["image"].shape, generator=random).mul_(self.R.uniform(0, self.std))
        return {**data, "image": noise.add_(data["image"])}
