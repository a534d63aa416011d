"""Consistency on unlabelled photos: what a network sees in a plain crop, it must see in a disturbed one."""

from collections.abc import Sequence

import torch
from monai.data import Dataset
from torch import nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import default_collate

from cupdisc.core.geometry import Window
from cupdisc.inference.settings import Settings
from custom_networks.transforms.patches import Patch
from custom_networks.transforms.sample import Sample
from custom_networks.transforms.tensors import batch_of

# Logits are multiplied by this, or a network that learns from its own doubt would blur its outlines.
_SHARPENING = 2.0


class MeanTeacher(AveragedModel):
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
        indices = torch.randint(len(self.patches), (self.batch_size,)).tolist()
        labels = (255 * (_SHARPENING * self._logits(indices)).sigmoid()).round().byte().permute(0, 2, 3, 1)
        views = [
            self.augment(
                {
                    **self.patches[index],
                    "label": Patch.of(self._window(index), label, Window.around(label.shape)),
                }
            )
            for index, label in zip(indices, labels.numpy(), strict=True)
        ]
        return default_collate(views)

    @torch.no_grad()
    def _logits(self, indices: Sequence[int]) -> torch.Tensor:
        """The mean over each photo's crop and its mirror image."""
        images = self._plain_crops(indices)
        plain, mirrored = self.module.eval()(torch.cat([images, images.flip(3)])).chunk(2)
        return ((plain + mirrored.flip(3)) / 2).cpu().contiguous()

    def _plain_crops(self, indices: Sequence[int]) -> torch.Tensor:
        size = self.settings.crop_size
        crops = batch_of(self.patches[index]["image"].crop(self._window(index), size) for index in indices)
        return crops.to(next(self.module.parameters()).device, memory_format=torch.channels_last)

    def _window(self, index: int) -> Window:
        return self.patches[index]["disc"].widened(self.settings.crop_scale)
