"""The steps on either side of the network, which the command line and the bundles share."""

from dataclasses import dataclass

import numpy as np

from cupdisc.geometry import Window
from cupdisc.locator import Locator
from cupdisc.outlines import trace
from cupdisc.photo import Photo
from cupdisc.segmentation import Segmentation
from cupdisc.settings import Settings


@dataclass(frozen=True)
class DiscCrop:
    """The network's input, and where it lies on the photo."""

    pixels: np.ndarray
    window: Window
    photo_shape: tuple[int, int]


def crop_disc(photo: Photo, locator: Locator, settings: Settings) -> DiscCrop:
    window = locator(photo).widened(settings.crop_scale)
    return DiscCrop(photo.crop(window, settings.crop_size), window, photo.shape)


def outline_disc(crop: DiscCrop, logits: np.ndarray, settings: Settings) -> Segmentation:
    return Segmentation(
        trace(logits, crop.window, crop.photo_shape, settings.threshold), crop.pixels, crop.window
    )
