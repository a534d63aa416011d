"""Atrous spatial pyramid pooling, from DeepLabv3+."""

from collections.abc import Sequence

import torch
from torch import nn

from custom_networks.networks.blocks import conv_block
from custom_networks.networks.lean import ReluDropout


class Aspp(nn.Module):
    """One convolution per rate (1x1 for rate 1) and one on the image's mean, joined by a 1x1."""

    def __init__(self, in_channels: int, out_channels: int, *, rates: Sequence[int], dropout: float) -> None:
        super().__init__()
        self.branches = nn.ModuleList(
            conv_block(in_channels, out_channels, kernel=1 if rate == 1 else 3, dilation=rate)
            for rate in rates
        )
        # No batch norm on the pooled branch: it has one value an image, so small batches would break it.
        self.pooled = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(in_channels, out_channels, 1), nn.ReLU()
        )
        self.join = nn.Sequential(
            conv_block(out_channels * (len(rates) + 1), out_channels, kernel=1, relu=False),
            ReluDropout(dropout),
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        scales = [branch(features) for branch in self.branches]
        scales.append(self.pooled(features).expand_as(scales[0]))
        return self.join(torch.cat(scales, dim=1))
