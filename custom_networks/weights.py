"""Files of weights. They hold plain tensors, and load without running pickled code."""

from pathlib import Path
from typing import Any

import torch
from torch import nn

from cupdisc.core.atomic import atomic_path
from cupdisc.core.paths import PathLike


def load_weights(network: nn.Module, file: PathLike) -> nn.Module:
    network.load_state_dict(torch.load(file, map_location="cpu", weights_only=True))
    return network


def save_weights(network: nn.Module, file: Path) -> None:
    save_checkpoint({name: tensor.cpu().contiguous() for name, tensor in network.state_dict().items()}, file)


def save_checkpoint(content: dict[str, Any], file: Path) -> None:
    # To a stream, or torch would write the temporary name into the file.
    with atomic_path(file, durable=True) as partial, partial.open("wb") as stream:
        torch.save(content, stream)
