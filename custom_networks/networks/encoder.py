"""The encoder of BEAL's network."""

import timm
import torch
from torch import nn

from cupdisc.core.errors import CupdiscError
from custom_networks.networks.lean import LeanReLU6

SHALLOW_CHANNELS = 24  # of MobileNetV2 at stride 4
_STAGES_FOR_CHANNELS = {96: 5, 160: 6, 320: 7}


class MobileNetEncoder(nn.Module):
    """MobileNetV2 up to the stage with `channels`. Returns its features at strides 4 and 16."""

    def __init__(self, *, channels: int, dilate: bool, pretrained: bool = False) -> None:
        super().__init__()
        self.channels = channels
        if channels not in _STAGES_FOR_CHANNELS:
            raise CupdiscError(
                f"encoder_channels must be one of {list(_STAGES_FOR_CHANNELS)}, not {channels}"
            )
        net = timm.create_model(
            "mobilenetv2_100.ra_in1k", pretrained=pretrained, output_stride=16, act_layer=LeanReLU6
        )
        stages = list(net.get_submodule("blocks").children())
        self.shallow = nn.Sequential(net.get_submodule("conv_stem"), net.get_submodule("bn1"), *stages[:2])
        self.deep = nn.Sequential(*stages[2 : _STAGES_FOR_CHANNELS[channels]])
        if not dilate:
            for layer in self.deep.modules():
                if isinstance(layer, nn.Conv2d) and layer.dilation != (1, 1):
                    layer.dilation = layer.padding = (1, 1)

    def load_imagenet_weights(self) -> None:
        pretrained = MobileNetEncoder(channels=self.channels, dilate=True, pretrained=True)
        self.load_state_dict(pretrained.state_dict())

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        shallow = self.shallow(image)
        return shallow, self.deep(shallow)
