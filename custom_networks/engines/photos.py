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

    Args:
        share_cores: leave half of torch's threads to a loader that decodes photos meanwhile.
    """

    def __init__(self, *, postprocessing: Transform, share_cores: bool = False, **evaluator: Any) -> None:
        super().__init__(decollate=False, **evaluator)
        self.postprocessing = postprocessing
        self.share_cores = share_cores

    def run(self, global_epoch: int = 1) -> None:  # type: ignore[override]
        threads = torch.get_num_threads()
        torch.set_num_threads(max(threads // 2, 1) if self.share_cores else threads)
        try:
            super().run(global_epoch)
        finally:
            torch.set_num_threads(threads)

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
