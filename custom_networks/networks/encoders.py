"""The encoders of BEAL's network. Each returns a shallow map, at stride 4, and a deep one."""

import timm
import torch
from torch import nn
from torch.nn import functional

from custom_networks.networks.lean import LeanReLU6

SHALLOW_CHANNELS = 24  # of MobileNetV2 at stride 4
_STAGES_FOR_CHANNELS = {96: 5, 160: 6, 320: 7}
_DINO_SIZE = 224


def _mobilenet_stages(pretrained: bool) -> tuple[nn.Sequential, list[nn.Module]]:
    """MobileNetV2 as far as stride 4, and its later stages."""
    net = timm.create_model(
        "mobilenetv2_100.ra_in1k", pretrained=pretrained, output_stride=16, act_layer=LeanReLU6
    )
    stages = list(net.get_submodule("blocks").children())
    return nn.Sequential(net.get_submodule("conv_stem"), net.get_submodule("bn1"), *stages[:2]), stages


class MobileNetEncoder(nn.Module):
    """MobileNetV2 up to the stage with `channels`, at stride 16."""

    def __init__(self, *, channels: int, dilate: bool, pretrained: bool) -> None:
        super().__init__()
        if channels not in _STAGES_FOR_CHANNELS:
            raise ValueError(f"encoder_channels must be one of {list(_STAGES_FOR_CHANNELS)}, not {channels}")
        self.channels = channels
        self.shallow, stages = _mobilenet_stages(pretrained)
        self.deep = nn.Sequential(*stages[2 : _STAGES_FOR_CHANNELS[channels]])
        if not dilate:
            for layer in self.deep.modules():
                if isinstance(layer, nn.Conv2d) and layer.dilation != (1, 1):
                    layer.dilation = layer.padding = (1, 1)

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        shallow = self.shallow(image)
        return shallow, self.deep(shallow)


class DinoEncoder(nn.Module):
    """The deep map is DINOv2-small's 16 by 16 patches, and the shallow one MobileNetV2's."""

    channels = 384

    def __init__(self, *, pretrained: bool) -> None:
        super().__init__()
        self.shallow, _ = _mobilenet_stages(pretrained)
        self.deep = timm.create_model(
            "vit_small_patch14_dinov2.lvd142m", pretrained=pretrained, img_size=_DINO_SIZE, drop_path_rate=0.1
        )

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        resized = functional.interpolate(image, size=_DINO_SIZE, mode="bilinear")
        [deep] = self.deep.forward_intermediates(resized, indices=1, norm=True, intermediates_only=True)  # type: ignore[operator]
        return self.shallow(image), deep.contiguous(memory_format=torch.channels_last)
