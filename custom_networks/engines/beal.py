"""BEAL's training step (Wang et al., MICCAI 2019, Eq. 1 to 6)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import torch
from torch import nn

from custom_networks.engines.base import StepTrainer, optimizer_step
from custom_networks.losses import adversarial_loss, discriminator_loss, entropy_map
from custom_networks.networks import BealNet
from custom_networks.transforms.sample import Sample


@dataclass(frozen=True)
class Adversary:
    """A discriminator and its optimiser."""

    network: nn.Module
    optimizer: torch.optim.Optimizer


class BealTrainer(StepTrainer):
    """Trains the segmenter on labelled source crops, and against discriminators on unlabelled target crops.

    Each step updates the segmenter by Eq. 6, then each discriminator by Eq. 1 or 4 on the same maps.
    A discriminator does not change in between, so its one pass over the target maps serves both.

    Args:
        adversaries: under the keys `boundary` and `entropy`; either may be None or left out.
        target_data_loader: unlabelled crops. Without them, training is supervised.
        adversarial_weight: lambda in Eq. 6.
        warm_up_epochs: epochs on the source alone before the target joins.
        separate_passes: give each domain its own batch statistics, as the paper's authors do.
        frozen_statistics: after the warm-up, keep the batch statistics as they are, and use no dropout.
        boundary_truth: makes a batch's boundaries from its labels, where the loader brings none.
        trainer: arguments of `StepTrainer`, with a `SourceLoss` as the `loss_function`.
    """

    network: BealNet

    def __init__(
        self,
        *,
        adversaries: dict[str, Adversary | None],
        target_data_loader: Iterable[Sample] | None,
        adversarial_weight: float,
        warm_up_epochs: int = 0,
        separate_passes: bool = True,
        frozen_statistics: bool = False,
        boundary_truth: Callable[[torch.Tensor], torch.Tensor] | None = None,
        **trainer: Any,
    ) -> None:
        super().__init__(**trainer)
        self.adversaries = {
            name: each for name, each in adversaries.items() if each and target_data_loader is not None
        }
        self.targets: Iterator[Sample] = chain.from_iterable(repeat(target_data_loader or ()))
        self.adversarial_weight = adversarial_weight
        self.warm_up_epochs = warm_up_epochs
        self.separate_passes = separate_passes
        self.frozen_statistics = frozen_statistics
        self.boundary_truth = boundary_truth

    def _iteration(self, engine: Any, batchdata: Sample) -> dict[str, Any]:
        warmed_up = self.state.epoch > self.warm_up_epochs
        adversaries = self.adversaries if warmed_up else {}
        images = {"source": self._on_device(batchdata["image"])}
        if adversaries:
            images["target"] = self._on_device(next(self.targets)["image"])

        self.network.train(not (self.frozen_statistics and warmed_up))
        passes = self._segment(list(images.values()))
        source_logits = next(passes)
        label = self._on_device(batchdata["label"])
        boundary = (
            self.boundary_truth(label) if self.boundary_truth else self._on_device(batchdata["boundary"])
        )
        losses = self.loss_function(*source_logits, label, boundary, batchdata.get("no_cup"))
        loss = losses["mask"] + losses["boundary"]
        if adversaries and self.separate_passes:
            loss.backward()  # frees the source's activations before the target's are made
            loss = loss.detach()
        maps = {domain: _maps(*each) for domain, each in zip(images, (source_logits, *passes), strict=True)}

        target_logits = {}
        for name in adversaries:
            target_logits[name], term = self._adversarial_term(name, maps["target"][name])
            losses[f"{name}_adversarial"] = term
            loss = loss + self.adversarial_weight * term
        optimizer_step(self.optimizer, loss)

        for name, on_target in target_logits.items():
            on_source = self._discriminate(name, maps["source"][name].detach())
            losses[f"{name}_discriminator"] = discriminator_loss(on_source, on_target)
            optimizer_step(adversaries[name].optimizer, losses[f"{name}_discriminator"])

        return self._report(
            loss, losses, {domain: {"image": images[domain], **maps[domain]} for domain in images}
        )

    def _segment(self, images: list[torch.Tensor]) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        """Each domain's mask logits and boundary logits. A separate pass runs only once it is asked for."""
        for batches in [[batch] for batch in images] if self.separate_passes else [images]:
            with self._autocast():
                outputs = self.network.masks_and_boundary(torch.cat(batches))
            counts = [len(batch) for batch in batches]
            yield from zip(*(output.to(images[0].dtype).split(counts) for output in outputs), strict=True)

    def _adversarial_term(self, name: str, maps: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """A discriminator's logits on the target's maps, and the segmenter's loss by them: Eq. 2 or 5.

        The two share no graph, so that the segmenter's is freed while the discriminator's waits.
        """
        detached = maps.detach().requires_grad_()
        logits = self._discriminate(name, detached)
        loss = adversarial_loss(logits)
        [gradient] = torch.autograd.grad(loss, detached, retain_graph=True)
        return logits, loss.detach() + ((maps - maps.detach()) * gradient).sum()

    def _discriminate(self, name: str, maps: torch.Tensor) -> torch.Tensor:
        with self._autocast():
            return self.adversaries[name].network(maps).to(maps.dtype)


def _maps(mask_logits: torch.Tensor, boundary_logits: torch.Tensor) -> dict[str, torch.Tensor]:
    masks = mask_logits.sigmoid()
    return {"masks": masks, "boundary": boundary_logits.sigmoid(), "entropy": entropy_map(masks)}
