"""Pictures of what a network predicts, for TensorBoard."""

import math
from typing import Any

import torch
from ignite.engine import Engine, Events
from matplotlib import colormaps
from torch.utils.tensorboard import SummaryWriter
from torchvision.utils import make_grid


class TensorBoardMapsHandler:
    """After each epoch, writes a few crops of the last batch, and the maps that were made of them."""

    def __init__(self, *, summary_writer: SummaryWriter, count: int = 4) -> None:
        self.writer = summary_writer
        self.count = count

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.EPOCH_COMPLETED, self._write)

    def _write(self, engine: Any) -> None:
        for group, batches in engine.state.output["maps"].items():
            for name, batch in batches.items():
                picture = make_grid(_picture(name, batch[: self.count].float().cpu()))
                self.writer.add_image(f"{group}/{name}", picture, engine.state.epoch)
        self.writer.flush()


def _picture(name: str, maps: torch.Tensor) -> torch.Tensor:
    if name == "entropy":
        heat = maps.amax(dim=1) * math.e  # -p log p peaks at 1/e
        return torch.from_numpy(colormaps["inferno"](heat.numpy())[..., :3]).permute(0, 3, 1, 2)
    return maps.mean(dim=1, keepdim=True) if name == "masks" else maps.clamp(0, 1)
