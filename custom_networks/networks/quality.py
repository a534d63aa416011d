"""The small network that judges a photo's quality at its disc."""

import torch
from torch import nn

from custom_networks.networks.blocks import Standardise, conv_block


class QualityNet(nn.Module):
    """A disc's crop in, as RGB from 0 to 1. One logit out, as a map of one cell."""

    def __init__(self) -> None:
        super().__init__()
        self.standardise = Standardise()
        self.features = nn.Sequential(
            conv_block(6, 16, stride=2),
            conv_block(16, 24, stride=2),
            conv_block(24, 40, stride=2),
            conv_block(40, 40),
            conv_block(40, 64, stride=2),
            conv_block(64, 64),
        )
        self.head = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Conv2d(64, 32, 1), nn.ReLU(), nn.Conv2d(32, 1, 1)
        )

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        # Exposure shows in the levels, and what is left of the detail once they are standardised.
        return self.head(self.features(torch.cat([4 * image - 2, self.standardise(image)], dim=1)))
