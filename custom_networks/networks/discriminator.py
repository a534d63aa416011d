"""The discriminator that BEAL uses twice: on boundary maps and on entropy maps."""

from collections.abc import Sequence
from itertools import pairwise

from torch import nn


class PatchDiscriminator(nn.Sequential):
    """4x4 convolutions of stride 2, without bias or norm. Gives a logit of "source" for each patch."""

    def __init__(self, *, in_channels: int, channels: Sequence[int] = (64, 128, 256, 512)) -> None:
        layers: list[nn.Module] = []
        for before, after in pairwise([in_channels, *channels, 1]):
            convolution = nn.Conv2d(before, after, 4, stride=2, padding=2, bias=False)
            nn.init.normal_(convolution.weight, std=0.02)
            layers += [convolution, nn.LeakyReLU(0.2, inplace=True)]
        super().__init__(*layers[:-1])
