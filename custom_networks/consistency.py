"""Consistency on unlabelled photos: what a network sees in a plain crop, it must see in a disturbed one."""

import numpy as np
import torch
from monai.data import Dataset
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from cupdisc.geometry import Window
from cupdisc.settings import Settings
from custom_networks.transforms.patches import Patch
from custom_networks.transforms.sample import Sample
from custom_networks.transforms.tensors import batch_of

# Logits are multiplied by this, or a network that learns from its own doubt would blur its outlines.
_SHARPENING = 2.0


class Teacher(AveragedModel):
    """A moving average of a network, which labels unlabelled photos for it.

    A network that labelled them itself would lock in any passing error, such as cups that are too large.

    Args:
        dataset: unlabelled patches from `LoadDiscPatchd`, with the augmentation as its transform.
        decay: the share of the average that a step leaves as it was.
    """

    def __init__(
        self, *, network: nn.Module, dataset: Dataset, settings: Settings, batch_size: int, decay: float
    ) -> None:
        super().__init__(network, multi_avg_fn=get_ema_multi_avg_fn(decay), use_buffers=True)
        self.patches = dataset.data
        self.augment = dataset.transform
        self.settings = settings
        self.batch_size = batch_size

    def labelled_batch(self) -> Sample:
        """Random photos, labelled on their plain crops, and then augmented as photos with true labels are."""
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
        """Each crop's cup as (size, size, 1) bytes, from the mean over the crop and its mirror image."""
        images = batch_of(crops).to(next(self.module.parameters()).device, memory_format=torch.channels_last)
        plain, mirrored = self.module.eval()(torch.cat([images, images.flip(3)])).chunk(2)
        probability = (_SHARPENING * (plain + mirrored.flip(3)) / 2).sigmoid()
        return (255 * probability).round().byte().permute(0, 2, 3, 1).cpu().numpy()
