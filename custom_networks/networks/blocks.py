"""Small parts that the networks share."""

import torch
from torch import nn
from torch.nn import functional


def conv_block(
    in_channels: int,
    out_channels: int,
    *,
    kernel: int = 3,
    dilation: int = 1,
    stride: int = 1,
    kind: type[nn.Conv2d] = nn.Conv2d,
    relu: bool = True,
) -> nn.Sequential:
    """Convolution, batch norm and ReLU, dividing the size by `stride`."""
    return nn.Sequential(
        kind(
            in_channels,
            out_channels,
            kernel,
            stride,
            padding=dilation * (kernel // 2),
            dilation=dilation,
            bias=False,
        ),
        nn.BatchNorm2d(out_channels),
        nn.ReLU(inplace=True) if relu else nn.Identity(),
    )


def resize_like(features: torch.Tensor, other: torch.Tensor) -> torch.Tensor:
    return functional.interpolate(features, size=other.shape[-2:], mode="bilinear", align_corners=False)


class Standardise(nn.Module):
    """Gives each channel of each image zero mean and unit variance over its lit pixels.

    That removes most of a camera's colour cast and exposure. Unlit pixels become zero, so the
    black around a camera's field and the padding of a crop look alike and shift no statistic.
    """

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        red, green, blue = image.chunk(3, dim=1)
        brightness = red.maximum(green).maximum(blue)  # ONNX Runtime is slow to reduce over channels
        black = 0.04 * brightness.amax(dim=(2, 3), keepdim=True) + 1e-6
        lit = (brightness / black - 1).clamp(0, 1)
        share = lit.mean(dim=(2, 3), keepdim=True) + 1e-6
        centred = (image - (image * lit).mean(dim=(2, 3), keepdim=True) / share) * lit
        deviation = ((centred * centred).mean(dim=(2, 3), keepdim=True) / share).sqrt()
        # The floor keeps a nearly empty channel, often blue, from being blown up into noise.
        return centred / (deviation + 0.01)
