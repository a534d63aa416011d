"""The truth for the quality network, which spoiled copies give for nothing."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import torch
from monai.transforms import RandomizableTransform

from cupdisc.analysis.measurements import Extent
from cupdisc.analysis.postprocessing import outlines_from_logits
from cupdisc.core.errors import NoDiscError
from cupdisc.core.geometry import Window
from cupdisc.core.paths import PathLike
from cupdisc.inference.quality import SIZE, WORTHLESS_SHIFT
from cupdisc.inference.runtime import OnnxNetwork, network_input
from cupdisc.inference.settings import Settings
from custom_networks.transforms.sample import Sample


class RandSpoiledCopyd(RandomizableTransform):
    """Spoils the crop in `image`. `label` becomes its quality, by how far a model's vCDR has moved."""

    def __init__(self, *, bundle_root: PathLike, transforms: Sequence[RandomizableTransform]) -> None:
        super().__init__()
        self.network = OnnxNetwork(Path(bundle_root, "models", "model.onnx"))
        self.threshold = Settings.read(bundle_root).threshold
        self.transforms = transforms

    def __call__(self, data: Sample) -> Sample:
        spoiled = {"image": data["image"]}
        for transform in self.transforms:
            transform.set_random_state(self.R.randint(2**31))
            spoiled = transform(spoiled)
        try:
            shift = abs(self._vcdr(spoiled["image"]) - self._vcdr(data["image"]))
        except NoDiscError:
            shift = 1
        view = cv2.resize(spoiled["image"], (SIZE, SIZE), interpolation=cv2.INTER_AREA)
        return {
            "image": torch.from_numpy(network_input(view)),
            "label": torch.full((1, 1, 1), max(1 - shift / WORTHLESS_SHIFT, 0.0)),
        }

    def _vcdr(self, crop: np.ndarray) -> float:
        shape = (len(crop), len(crop))
        disc, cup = Extent.both(
            outlines_from_logits(self.network(crop), Window.around(shape), shape, self.threshold)
        )
        return cup.height / disc.height
