"""Fine-tuning BEAL's decoder alone. It learns a way of drawing as well as the whole network does."""

from collections.abc import Iterator
from typing import Any

import torch
from monai.data import Dataset
from torch.nn import functional
from torch.utils.data import default_collate

from custom_networks.engines.base import StepTrainer, optimizer_step
from custom_networks.networks import BealNet
from custom_networks.networks.blocks import resize_like
from custom_networks.transforms.sample import Sample

_VIEWS_AT_ONCE = 8


class EncodedViews:
    """In place of a data loader: `length` batches from a fixed set of views, which are encoded once.

    Args:
        dataset: each draw from it is a random view. All its samples are drawn in turn.
        count: how many views. Each takes 0.6 MB.
    """

    @torch.no_grad()
    def __init__(
        self, *, dataset: Dataset, network: BealNet, count: int, batch_size: int, length: int, seed: int
    ) -> None:
        self.batch_size, self.length = batch_size, length
        dataset.transform.set_random_state(seed)
        device = next(network.parameters()).device
        self.views: list[Sample] = []
        for indices in (torch.arange(max(count, len(dataset))) % len(dataset)).split(_VIEWS_AT_ONCE):
            batch = default_collate([dataset[index] for index in indices.tolist()])
            shallow, deep = network.eval().encode(
                batch["image"].to(device, memory_format=torch.channels_last)
            )
            # Half the size is still finer than the decoder's own grid.
            truth = {key: functional.avg_pool2d(batch[key], 2).to(device) for key in ("label", "boundary")}
            parts = {"shallow": shallow, "deep": deep, "no_cup": batch["no_cup"], **truth}
            self.views += [{key: part[at] for key, part in parts.items()} for at in range(len(indices))]

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Sample]:
        rounds = -(-self.length * self.batch_size // len(self.views))
        order = torch.cat([torch.randperm(len(self.views)) for _ in range(rounds)])
        for indices in order.split(self.batch_size)[: self.length]:
            yield default_collate([self.views[index] for index in indices.tolist()])


class DecoderTrainer(StepTrainer):
    """Trains on `EncodedViews`, with a `SourceLoss` and frozen batch statistics."""

    network: BealNet

    def _iteration(self, engine: Any, batchdata: Sample) -> dict[str, Any]:
        shallow, deep, masks, boundary = (
            self._on_device(batchdata[key]) for key in ("shallow", "deep", "label", "boundary")
        )
        with self._autocast():
            outputs = self.network.eval().decode(shallow, deep)
        logits = (resize_like(output.float(), masks) for output in outputs)
        losses = self.loss_function(*logits, masks, boundary, batchdata["no_cup"])
        optimizer_step(self.optimizer, loss := losses["mask"] + losses["boundary"])
        return self._report(loss, losses, {})
