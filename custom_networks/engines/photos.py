"""The engine of validation, evaluation and inference."""

from typing import Any

import torch
from monai.engines import SupervisedEvaluator
from monai.transforms import Transform

from custom_networks.transforms.sample import Sample


class PhotoEvaluator(SupervisedEvaluator):
    """Runs the network on a list of samples, and `postprocessing` on each. Its output is that list.

    The samples are not collated, since they hold windows and failures beside their tensors: give the
    data loader `collate_fn=list`.
    """

    def __init__(self, *, postprocessing: Transform, **evaluator: Any) -> None:
        super().__init__(decollate=False, **evaluator)
        self.postprocessing = postprocessing

    def _iteration(self, engine: Any, batchdata: list[Sample]) -> list[Sample]:  # type: ignore[override]
        images = torch.stack([sample["image"] for sample in batchdata])
        with self.mode(self.network):
            logits = self.inferer(
                images.to(self.state.device, memory_format=torch.channels_last), self.network
            )
        return [
            self.postprocessing({**sample, "pred": pred})
            for sample, pred in zip(batchdata, logits, strict=True)
        ]
