"""The steps of `cupdisc segment` and `cupdisc evaluate`, as dictionary transforms."""

from dataclasses import replace

import numpy as np
import torch
from monai.transforms import Transform

from cupdisc.core.acquisition import Acquisition, Eye
from cupdisc.core.errors import PhotoError
from cupdisc.evaluation.scores import label_for, score
from cupdisc.inference.locator import Locator
from cupdisc.inference.pipeline import DiscCrop, DiscModel, crop_disc, outline_disc
from cupdisc.inference.runtime import network_input
from cupdisc.inference.segmentation import Failure
from cupdisc.inference.settings import Settings
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.io.photo import Photo
from custom_networks.transforms.sample import Sample


class CropDiscd(Transform):
    """Replaces the file in `image` with its disc's crop, and adds `crop`, which says where that lies.

    A photo that fails gets a blank image and a `Failure` in `crop`, so that its batch goes on.
    """

    def __init__(self, *, locator: Locator, settings: Settings, disc_model: DiscModel | None = None) -> None:
        self.locator = locator
        self.disc_model = disc_model
        self.settings = settings

    def __call__(self, data: Sample) -> Sample:
        try:
            crop = crop_disc(Photo(data["image"]), self.locator, self.settings, self.disc_model)
        except PhotoError as error:
            size = self.settings.crop_size
            return {**data, "image": torch.zeros(3, size, size), "crop": Failure.of(error)}
        return {**data, "image": torch.from_numpy(network_input(crop.pixels)), "crop": crop}


class OutlineDiscd(Transform):
    """Adds `outcome`: the `Segmentation` that the logits in `pred` give, or a `Failure`."""

    def __init__(
        self, *, settings: Settings, eye: Eye | None = None, pixel_size: float | None = None
    ) -> None:
        self.settings = settings
        self.acquisition = Acquisition(eye, pixel_size)

    def __call__(self, data: Sample) -> Sample:
        outcome = data["crop"]
        if isinstance(outcome, DiscCrop):
            try:
                logits = np.asarray(data["pred"].float().cpu())
                outcome = replace(outline_disc(outcome, logits, self.settings), acquisition=self.acquisition)
            except PhotoError as error:
                outcome = Failure.of(error)
        return {**data, "outcome": outcome}


class Scored(Transform):
    """Adds `scores`: those of `outcome` against the files in `truth`, on the photo's own grid.

    Their label is added too, packed, as `true_label`.
    """

    def __call__(self, data: Sample) -> Sample:
        label = label_for(data["outcome"], data["truth"])
        scores = score(data["outcome"], label, no_cup=data.get("no_cup", False))
        return {**data, "scores": scores, "true_label": PackedLabel.of(label)}
