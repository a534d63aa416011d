"""The small network that looks around a disc."""

import torch
from torch import nn

from custom_networks.networks.blocks import Standardise, conv_block, resize_like


class FoveaNet(nn.Module):
    """RGB from 0 to 1 in, centred on the disc and at its scale. Three maps of logits out, at a quarter.

    The first is the fovea's place. The means of the others say that the photo is upside down,
    and that its red and blue are swapped.
    """

    def __init__(self, *, size: int) -> None:
        super().__init__()
        self.fine = nn.Sequential(conv_block(8, 16, stride=2), conv_block(16, 24, stride=2))
        self.middle = nn.Sequential(conv_block(24, 40, stride=2), conv_block(40, 40))
        self.coarse = nn.Sequential(
            conv_block(40, 64, stride=2), conv_block(64, 64), conv_block(64, 64, dilation=2)
        )
        self.whole = nn.Sequential(
            conv_block(64, 48, stride=2), nn.Flatten(), nn.Linear(48 * (size // 32) ** 2, 64), nn.ReLU()
        )
        self.flags = nn.Linear(64, 2)
        self.up = nn.ModuleList([conv_block(64 + 40, 32), conv_block(32 + 24, 16)])
        self.head = nn.Conv2d(16, 1, 1)
        nn.init.constant_(self.head.bias, -7.0)  # type: ignore[arg-type]  # most places are not the fovea

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        fine = self.fine(_inputs(image))
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        whole = self.whole(coarse)
        features = coarse + whole[:, :, None, None]
        for block, skip in zip(self.up, (middle, fine), strict=True):
            features = block(torch.cat([resize_like(features, skip), skip], dim=1))
        place = self.head(features)[:, :1]
        return torch.cat([place, self.flags(whole)[:, :, None, None].expand(-1, -1, *place.shape[2:])], dim=1)


def _inputs(image: torch.Tensor) -> torch.Tensor:
    """The colours over their level, the same standardised, and each pixel's place from the disc."""
    level = image.mean(dim=(1, 2, 3), keepdim=True) + 0.02
    steps = torch.linspace(-1, 1, image.shape[3], device=image.device)
    blank = torch.zeros_like(image[:, :1])
    return torch.cat(
        [
            (image.clamp(min=0) / level + 0.1).log(),
            Standardise()(image),
            blank + steps,
            blank + steps[:, None],
        ],
        dim=1,
    )
