"""The variational autoencoders of Sedai et al. (MICCAI 2017), and the U-Net that they are compared with."""

from collections import OrderedDict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import timm
import torch
from torch import nn

from cupdisc.core.errors import CupdiscError
from custom_networks.networks.blocks import Standardise

_BLOCKS = 5
_MOBILENET_STAGES, _MOBILENET_CHANNELS = 4, 48  # MobileNetV3-Small up to stride 16
_CONTRAST = 1.5  # spreads standardised values about evenly from 0 to 1
_CUP_LOGIT = -2.0  # most pixels are not cup


class Posterior(NamedTuple):
    """A Gaussian with independent dimensions, for each image of a batch."""

    mean: torch.Tensor
    log_variance: torch.Tensor


def sample(posterior: Posterior) -> torch.Tensor:
    """A draw that gradients pass through."""
    return posterior.mean + torch.randn_like(posterior.mean) * (posterior.log_variance / 2).exp()


class Vae(nn.Module):
    """Five blocks down, two dense heads, and five deconvolutions up. RGB from 0 to 1 in, logits out.

    With one output channel this is the paper's SVAE, and with three its GVAE. `forward` decodes the
    posterior's mean, so it is deterministic; training samples between `encode` and `decode`.

    Args:
        size: side of the input, a multiple of 32.
        channels: the five blocks' widths, which the decoder takes in reverse.
        encoder: `plain`, the paper's convolutions and pooling, or `mobilenet`, where the first four
            blocks give way to MobileNetV3-Small on a standardised image.
    """

    def __init__(
        self,
        *,
        size: int,
        channels: Sequence[int],
        latent: int,
        encoder: str,
        out_channels: int = 1,
    ) -> None:
        super().__init__()
        _check_sizes(size, channels)
        if encoder == "plain":
            self.encoder = nn.Sequential(*_pooling_blocks([3, *channels]))
        elif encoder == "mobilenet":
            [last] = _pooling_blocks([_MOBILENET_CHANNELS, channels[-1]])
            parts = OrderedDict(standardise=Standardise(), mobilenet=_mobilenet(pretrained=False), last=last)
            self.encoder = nn.Sequential(parts)
        else:
            raise CupdiscError(f"the encoder must be plain or mobilenet, not {encoder}")
        self.side = size // 2**_BLOCKS
        features = channels[-1] * self.side**2
        self.mean = nn.Linear(features, latent)
        self.log_variance = nn.Linear(features, latent)
        # With little noise at first, the decoder learns to use the code before the prior can empty it.
        nn.init.zeros_(self.log_variance.weight)
        nn.init.constant_(self.log_variance.bias, -4.0)
        self.expand = nn.Sequential(nn.Linear(latent, features), nn.ReLU(inplace=True))
        widths = channels[::-1]
        self.decoder = nn.Sequential(*_deconvolutions(widths, [*widths[1:], out_channels]))

    def load_imagenet_weights(self) -> None:
        """For MobileNet. The plain encoder has none."""
        if mobilenet := getattr(self.encoder, "mobilenet", None):
            mobilenet.load_state_dict(_mobilenet(pretrained=True).state_dict())

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        return self.decode(self.encode(image).mean)

    def encode(self, image: torch.Tensor) -> Posterior:
        features = self.encoder(image).flatten(1)
        # The exponential of a bfloat16 is too coarse for the KL term.
        return Posterior(self.mean(features).float(), self.log_variance(features).float())

    def decode(self, code: torch.Tensor) -> torch.Tensor:
        features = self.expand(code).view(code.shape[0], self.side, self.side, -1)
        return self.decoder(features.permute(0, 3, 1, 2))

    def as_seen(self, image: torch.Tensor) -> torch.Tensor:
        """What a GVAE reconstructs, from 0 to 1. An encoder that standardises cannot know the colour cast."""
        first = self.encoder[0]
        return (_CONTRAST * first(image)).sigmoid() if isinstance(first, Standardise) else image


class UNet(nn.Module):
    """The paper's baseline: the SVAE's plain blocks, joined by skip connections and with no latent code."""

    def __init__(self, *, size: int, channels: Sequence[int]) -> None:
        super().__init__()
        _check_sizes(size, channels)
        widths = channels[::-1]
        first, *rest = _deconvolutions([widths[0], *(2 * width for width in widths[1:])], [*widths[1:], 1])
        self.encoder = nn.ModuleList(_pooling_blocks([3, *channels]))
        self.bottom = first
        self.decoder = nn.ModuleList(rest)

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        skips = [image]
        for block in self.encoder:
            skips.append(block(skips[-1]))
        features = self.bottom(skips.pop())
        for block in self.decoder:
            features = block(torch.cat([features, skips.pop()], dim=1))
        return features


def parameter_groups(network: nn.Module, *, rate: float, mobilenet_share: float) -> list[dict[str, Any]]:
    """For an optimiser. MobileNet learns at a share of the rate, or few labels would erase what it knows."""
    groups: dict[bool, list[nn.Parameter]] = {False: [], True: []}
    for name, parameter in network.named_parameters():
        groups[name.startswith("encoder.mobilenet.")].append(parameter)
    return [{"params": groups[False], "lr": rate}, {"params": groups[True], "lr": rate * mobilenet_share}]


def _check_sizes(size: int, channels: Sequence[int]) -> None:
    if size % 2**_BLOCKS or len(channels) != _BLOCKS:
        raise CupdiscError(
            f"the network needs {_BLOCKS} widths, and a crop_size that is a multiple of {2**_BLOCKS} "
            f"such as 128; it got {list(channels)} and {size}"
        )


def _mobilenet(*, pretrained: bool) -> nn.Module:
    net = timm.create_model("mobilenetv3_small_100.lamb_in1k", pretrained=pretrained)
    stages = list(net.get_submodule("blocks").children())
    return nn.Sequential(
        net.get_submodule("conv_stem"), net.get_submodule("bn1"), *stages[:_MOBILENET_STAGES]
    )


def _pooling_blocks(channels: Sequence[int]) -> list[nn.Module]:
    """Blocks that each halve the size. Pooling comes first, which leaves a quarter as much to normalise."""
    return [
        nn.Sequential(
            nn.Conv2d(before, after, 3, padding=1, bias=False),
            nn.MaxPool2d(2),
            nn.BatchNorm2d(after),
            nn.ReLU(inplace=True),
        )
        for before, after in pairwise(channels)
    ]


def _deconvolutions(in_channels: Sequence[int], out_channels: Sequence[int]) -> list[nn.Module]:
    """Blocks that each double the size. The last gives logits."""
    *hidden, last = zip(in_channels, out_channels, strict=True)
    blocks = [
        nn.Sequential(
            nn.ConvTranspose2d(before, after, 4, stride=2, padding=1, bias=False),
            nn.BatchNorm2d(after),
            nn.ReLU(inplace=True),
        )
        for before, after in hidden
    ]
    head = nn.ConvTranspose2d(*last, 4, stride=2, padding=1)
    nn.init.constant_(head.bias, _CUP_LOGIT if head.out_channels == 1 else 0.0)  # type: ignore[arg-type]
    return [*blocks, head]
