"""BEAL's segmentation network (Wang et al., MICCAI 2019, section 2.3)."""

from collections.abc import Sequence

import torch
from torch import nn
from torch.nn import functional

from custom_networks.networks.aspp import Aspp
from custom_networks.networks.blocks import Standardise, conv_block, resize_like
from custom_networks.networks.encoder import SHALLOW_CHANNELS, MobileNetEncoder
from custom_networks.networks.lean import PaddedConv2d, ReluDropout


class _Centre(nn.Module):
    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return 2 * image - 1


class BealNet(nn.Module):
    """DeepLabv3+ whose decoder is a boundary branch and a mask branch that takes the boundary.

    Takes RGB from 0 to 1 and returns two channels of logits: the disc, which includes the cup,
    and the cup. The defaults are the paper's sizes.

    Args:
        scale: the network first resizes its input by this factor. Its output has the input's size.
        standardise: give each crop's channels zero mean and unit variance. The paper maps them to -1 to 1.
        encoder_channels: where MobileNetV2 is cut off: 96, 160 or 320.
        dilate_encoder: dilate the stages whose stride was removed, which is slow to train on a CPU.
        boundary_channels: width of the boundary branch; 0 for none, which is plain DeepLabv3+.
        mask_channels: width of a 3x3 convolution before the mask's 1x1; 0 for none, as in the paper.
        dropout: the rates inside the decoder, and just before each output.
    """

    def __init__(
        self,
        *,
        scale: float = 1.0,
        standardise: bool = True,
        encoder_channels: int = 320,
        dilate_encoder: bool = True,
        aspp_channels: int = 256,
        aspp_rates: Sequence[int] = (1, 6, 12, 18),
        skip_channels: int = 48,
        boundary_channels: int = 256,
        mask_channels: int = 0,
        dropout: Sequence[float] = (0.5, 0.1),
    ) -> None:
        super().__init__()
        inner_dropout, output_dropout = dropout
        shared_channels = aspp_channels + skip_channels
        self.standardise = Standardise() if standardise else _Centre()
        self.scale = float(scale)
        self.encoder = MobileNetEncoder(channels=encoder_channels, dilate=dilate_encoder)
        self.aspp = Aspp(encoder_channels, aspp_channels, rates=aspp_rates, dropout=inner_dropout)
        self.skip = conv_block(SHALLOW_CHANNELS, skip_channels, kernel=1)
        self.boundary_branch = (
            nn.Sequential(
                conv_block(shared_channels, boundary_channels, relu=False),
                ReluDropout(inner_dropout),
                conv_block(boundary_channels, boundary_channels, relu=False),
                ReluDropout(output_dropout),
                nn.Conv2d(boundary_channels, 1, 1),
            )
            if boundary_channels
            else None
        )
        joined_channels = shared_channels + bool(boundary_channels)
        self.mask_branch = nn.Sequential(
            conv_block(joined_channels, mask_channels, kind=PaddedConv2d, relu=False)
            if mask_channels
            else nn.Sequential(nn.BatchNorm2d(joined_channels)),
            ReluDropout(output_dropout),
            nn.Conv2d(mask_channels or joined_channels, 2, 1),
        )

    def load_imagenet_weights(self) -> None:
        self.encoder.load_imagenet_weights()

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return resize_like(self._branches(image)[0], image)

    def masks_and_boundary(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of both branches, for training. MONAI's tools need `forward` to give one tensor.

        Without a boundary branch, the boundary's logits are zero.
        """
        masks, boundary = self._branches(image)
        return resize_like(masks, image), resize_like(boundary, image)

    def encode(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The encoder's shallow and deep features."""
        if self.scale != 1:
            image = functional.interpolate(image, scale_factor=self.scale, mode="bilinear")
        return self.encoder(self.standardise(image))

    def _branches(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        shallow, deep = self.encode(image)
        return self.decode(shallow, deep)

    def decode(self, shallow: torch.Tensor, deep: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The logits of the masks and of the boundary, at the size of `shallow`."""
        shared = torch.cat([resize_like(self.aspp(deep), shallow), self.skip(shallow)], dim=1)
        if self.boundary_branch is None:
            return self.mask_branch(shared), torch.zeros_like(shared[:, :1])
        boundary = self.boundary_branch(shared)
        # Torch takes a one-channel map for channels-first, and would convert all the features to match.
        joined = torch.cat([shared.permute(0, 2, 3, 1), boundary.permute(0, 2, 3, 1)], dim=3)
        return self.mask_branch(joined.permute(0, 3, 1, 2)), boundary
