"""A model's network, from its settings: the configs' `network_def` and `network`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch import nn

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from cupdisc.inference.settings import Settings
from custom_networks.hardware import to_device
from custom_networks.networks.autoencoders import UNet, Vae
from custom_networks.networks.beal import BealNet
from custom_networks.weights import load_weights


def beal_network(*, settings: Settings, **overrides: Any) -> nn.Module:
    """The `BealNet` that a model's settings describe. `overrides` are arguments of `BealNet`."""
    return _build(BealNet, settings.network, overrides)


def cup_network(*, settings: Settings, **overrides: Any) -> nn.Module:
    """The network that a cup model's settings describe. `overrides` are `kind` and arguments of `Vae`."""

    def of_kind(
        kind: str, channels: Sequence[int], encoder: str = "plain", latent: int = 0, out_channels: int = 1
    ) -> nn.Module:
        size = settings.crop_size
        if kind == "svae":
            return Vae(
                size=size, channels=channels, encoder=encoder, latent=latent, out_channels=out_channels
            )
        if kind == "unet":
            return UNet(size=size, channels=channels)
        raise CupdiscError(f"the network's kind must be svae or unet, not {kind}")

    return _build(of_kind, settings.network, overrides)


def _build(
    constructor: Callable[..., Any], stated: Mapping[str, Any], overrides: dict[str, Any]
) -> nn.Module:
    arguments, names = {**stated, **overrides}, inspect.signature(constructor).parameters
    for name in arguments.keys() - names:
        raise CupdiscError(f"the network has no argument {name}, only {', '.join(names)}")
    network = constructor(**arguments)
    network.overrides = overrides  # a training run stores them in its settings
    return network


def initialise(
    *,
    network: Any,
    device: torch.device | str,
    weights: PathLike | None = None,
    pretrained: bool = False,
    scale: float | None = None,
) -> nn.Module:
    """Make a network ready to train on a device.

    This is apart from building it, since `monai.bundle.load` builds the `network_def` of `train.json`
    to hold the bundle's trained weights: that must need no download, and keep their scale.

    Args:
        weights: a file to start from.
        pretrained: without `weights`, start the encoder from ImageNet weights, which are downloaded once.
        scale: the one at which a `BealNet` is to work.
    """
    if scale is not None:
        network.scale = float(scale)
    if weights is not None:
        load_weights(network, weights)
    elif pretrained and hasattr(network, "load_imagenet_weights"):
        with torch.random.fork_rng(devices=[]):  # so that the other networks start alike either way
            network.load_imagenet_weights()
    return to_device(network, device)
