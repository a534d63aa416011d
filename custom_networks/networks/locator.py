"""The small U-Net that finds the disc."""

import timm
import torch
from torch import nn

from custom_networks.networks.blocks import Standardise, conv_block, resize_like


class LocatorNet(nn.Module):
    """A U-Net on MobileNetV3-Small: RGB from 0 to 1 in, one channel of disc logits out.

    Args:
        pretrained: start the encoder from ImageNet weights, which are downloaded once.
    """

    def __init__(self, *, pretrained: bool = False) -> None:
        super().__init__()
        self.standardise = Standardise()
        self.encoder = timm.create_model(
            "mobilenetv3_small_100.lamb_in1k",
            pretrained=pretrained,
            features_only=True,
            out_indices=(1, 2, 3, 4),
        )
        self.bottom = conv_block(576, 64, kernel=1)
        self.decoder = nn.ModuleList(
            [conv_block(64 + 48, 48), conv_block(48 + 24, 32), conv_block(32 + 16, 16)]
        )
        self.head = nn.Conv2d(16, 1, 1)
        nn.init.constant_(self.head.bias, -3.0)  # type: ignore[arg-type]  # most pixels are not disc

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        skips = self.encoder(self.standardise(image))
        features = self.bottom(skips.pop())
        for block in self.decoder:
            skip = skips.pop()
            features = block(torch.cat([resize_like(features, skip), skip], dim=1))
        # Without the slice, ONNX Runtime would resize a whole block of 16 channels.
        return resize_like(self.head(features)[:, :1], image)
