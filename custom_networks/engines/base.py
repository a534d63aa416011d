"""What the trainers share."""

from typing import Any

import torch
from ignite.engine import Events
from monai.engines import SupervisedTrainer
from monai.utils import convert_to_tensor

from custom_networks import distributed


class StepTrainer(SupervisedTrainer):
    """A `SupervisedTrainer` for subclasses with an `_iteration` of their own.

    Args:
        bf16: compute the forward passes in bfloat16.
    """

    def __init__(self, *, bf16: bool = False, **trainer: Any) -> None:
        handlers = trainer.pop("train_handlers", None) or []
        super().__init__(decollate=False, **trainer)
        self.bf16 = bf16
        # Before the handlers, so that all processes validate and save the same batch statistics.
        self.add_event_handler(Events.EPOCH_COMPLETED, self._share_statistics)
        for handler in handlers:
            handler.attach(self)

    def _share_statistics(self) -> None:
        distributed.average(self.network.buffers())

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.state.device.type, torch.bfloat16, enabled=self.bf16)

    def _on_device(self, batch: torch.Tensor) -> torch.Tensor:
        # A MetaTensor would slow every operation that follows.
        plain = convert_to_tensor(batch, track_meta=False)
        return plain.to(self.state.device, memory_format=torch.channels_last, non_blocking=True)

    def _report(
        self, loss: torch.Tensor, losses: dict[str, torch.Tensor], maps: dict[str, dict[str, torch.Tensor]]
    ) -> dict[str, Any]:
        """A step's output, as the handlers read it. `maps` holds groups of batches to show as pictures."""
        return {
            "loss": loss.item(),
            "learning_rate": self.optimizer.param_groups[0]["lr"],
            "losses": {name: value.item() for name, value in losses.items()},
            "maps": {
                group: {name: batch.detach() for name, batch in batches.items()}
                for group, batches in maps.items()
            },
        }


def optimizer_step(optimizer: torch.optim.Optimizer, loss: torch.Tensor) -> None:
    """One step down a loss. Gradients are computed for this optimiser's parameters and no others."""
    parameters = [p for group in optimizer.param_groups for p in group["params"] if p.requires_grad]
    loss.backward(inputs=parameters)
    distributed.average(parameter.grad for parameter in parameters)
    optimizer.step()
    optimizer.zero_grad()
