"""Pictures of what BEAL predicts, for TensorBoard."""

import math
from typing import Any

import torch
from ignite.engine import Engine, Events
from matplotlib import colormaps
from torch.utils.tensorboard import SummaryWriter
from torchvision.utils import make_grid


class TensorBoardMapsHandler:
    """After each epoch, writes the last batch of each domain: its crops, masks, boundaries and entropy."""

    def __init__(self, *, summary_writer: SummaryWriter, count: int = 4) -> None:
        self.writer = summary_writer
        self.count = count

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.EPOCH_COMPLETED, self._write)

    def _write(self, engine: Any) -> None:
        for domain, batch in engine.state.output["maps"].items():
            maps = {name: values[: self.count].cpu() for name, values in batch.items()}
            pictures = {
                "image": maps["image"].clamp(0, 1),
                "masks": maps["masks"].mean(dim=1, keepdim=True),
                "boundary": maps["boundary"],
                "entropy": _heat(maps["entropy"].amax(dim=1) * math.e),  # -p log p peaks at 1/e
            }
            for name, picture in pictures.items():
                self.writer.add_image(f"{domain}/{name}", make_grid(picture), engine.state.epoch)
        self.writer.flush()


def _heat(values: torch.Tensor) -> torch.Tensor:
    return torch.from_numpy(colormaps["inferno"](values.numpy())[..., :3]).permute(0, 3, 1, 2)
