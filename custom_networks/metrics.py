"""Validation metrics."""

from collections.abc import Sequence

import numpy as np
from ignite.metrics import Metric

from custom_networks.distributed import gather
from custom_networks.transforms.sample import Sample


class MeanScore(Metric):
    """The mean of an attribute of `Scores` over all processes' photos; with several, the mean of their means.

    A score that no photo has, such as the cup's when only discs are outlined, is left out.
    """

    required_output_keys = None

    def __init__(self, *, names: Sequence[str]) -> None:
        self.names = names
        super().__init__()

    def reset(self) -> None:
        self.values: list[list[float]] = []

    def update(self, output: list[Sample]) -> None:
        self.values += [[getattr(sample["scores"], name) for name in self.names] for sample in output]

    def compute(self) -> float:
        means = np.ma.masked_invalid(gather(self.values)).mean(axis=0).compressed()
        return float(means.mean()) if len(means) else float("nan")
