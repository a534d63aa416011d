"""Adapting without labels: a network learns from its own moving average, whose outlines may not drift."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn

from cupdisc.analysis.offsets import apply_offsets, mean_radii
from cupdisc.inference.settings import Settings
from custom_networks.engines.mean_teacher import MeanTeacher
from custom_networks.transforms.sample import Sample

_PHOTOS_AT_ONCE = 8


class AnchoredTeacher(MeanTeacher):
    """A teacher of disc and cup whose labels keep, in each batch, the mean size that it first gave them.

    Unlabelled photos can show that one cup is outlined unlike the others, but not how wide all should be.
    Left free, that width grows a little with each round.
    """

    def __init__(self, **teacher: Any) -> None:
        super().__init__(**teacher)
        self._first_parameters = [parameter.detach().clone() for parameter in self.module.parameters()]
        self._first_radii = self._radii(self.module)

    @torch.no_grad()
    def interpolate_weights(self, network: nn.Module, *, kept_share: float) -> Settings:
        """Take back all but a share of what a network has learned, which removes more noise than gain.

        Returns the settings with which its outlines have the median size that the first ones had.
        """
        for parameter, first in zip(network.parameters(), self._first_parameters, strict=True):
            parameter.lerp_(first, 1 - kept_share)
        disc, cup = np.median(_offsets(self._radii(network), self._first_radii), axis=0).tolist()
        return self.settings.updated(
            {
                "disc_offset": round(self.settings.disc_offset + disc, 4),
                "cup_offset": round(self.settings.cup_offset + cup, 4),
            }
        )

    def _logits(self, indices: Sequence[int]) -> torch.Tensor:
        logits = super()._logits(indices).numpy()
        radii = np.array([mean_radii(each, self.settings.threshold) for each in logits])
        offsets = _offsets(radii, self._first_radii[indices]).mean(axis=0)
        return torch.from_numpy(
            np.stack([apply_offsets(each, offsets, self.settings.threshold) for each in logits])
        )

    @torch.no_grad()
    def _radii(self, network: nn.Module) -> np.ndarray:
        network.eval()
        batches = (indices.tolist() for indices in torch.arange(len(self.patches)).split(_PHOTOS_AT_ONCE))
        logits = (each for indices in batches for each in network(self._plain_crops(indices)).cpu().numpy())
        return np.array([mean_radii(each, self.settings.threshold) for each in logits])


class TeacherLoader:
    """In place of a data loader: `length` batches, before each of which the teacher follows the network."""

    def __init__(self, *, teacher: MeanTeacher, network: nn.Module, length: int) -> None:
        self.teacher = teacher
        self.network = network
        self.length = length

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Sample]:
        for _ in range(self.length):
            self.teacher.update_parameters(self.network)
            yield self.teacher.labelled_batch()


def _offsets(radii: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """For each photo, the offsets that turn its (disc, cup) radii into those wanted."""
    return (wanted - radii) / np.maximum(2 * radii[:, :1], 1)
