"""Consistency on unlabelled photos: what a network sees in a plain crop, it must see in a disturbed one."""

from collections.abc import Iterator

import numpy as np
import torch
from monai.data import Dataset
from torch import nn

from cupdisc.geometry import Window
from cupdisc.runtime import network_input
from cupdisc.settings import Settings
from custom_networks.transforms.patches import Patch
from custom_networks.transforms.sample import Sample

# Logits are multiplied by this, or a network that learns from its own doubt would blur its outlines.
_SHARPENING = 2.0


class SelfLabelledBatches(Iterator[Sample]):
    """Endless batches of unlabelled photos, which the network labels itself just before each step.

    A label is the mean of the logits on the plain crop and on its mirror image. Photo and label then
    go through the dataset's augmentation together, as labelled ones do.

    Args:
        dataset: of patches from `LoadDiscPatchd`.
    """

    def __init__(self, *, dataset: Dataset, network: nn.Module, settings: Settings, batch_size: int) -> None:
        self.patches = dataset.data
        self.augment = dataset.transform
        self.network = network
        self.settings = settings
        self.batch_size = batch_size

    def __next__(self) -> Sample:
        samples = [self.patches[index] for index in torch.randint(len(self.patches), (self.batch_size,))]
        size = self.settings.crop_size
        windows = [sample["disc"].widened(self.settings.crop_scale) for sample in samples]
        crops = [sample["image"].crop(window, size) for sample, window in zip(samples, windows, strict=True)]
        views = [
            self.augment({**sample, "label": Patch.of(window, label, Window.around(label.shape))})
            for sample, window, label in zip(samples, windows, self._label(crops), strict=True)
        ]
        return {key: torch.stack([view[key] for view in views]) for key in ("image", "label")}

    @torch.no_grad()
    def _label(self, crops: list[np.ndarray]) -> np.ndarray:
        """Each crop's cup as (size, size, 1) bytes."""
        images = torch.from_numpy(np.stack([network_input(crop) for crop in crops]))
        images = images.to(next(self.network.parameters()).device, memory_format=torch.channels_last)
        plain, mirrored = self.network.eval()(torch.cat([images, images.flip(3)])).chunk(2)
        probability = (_SHARPENING * (plain + mirrored.flip(3)) / 2).sigmoid()
        return (255 * probability).round().byte().permute(0, 2, 3, 1).cpu().numpy()
