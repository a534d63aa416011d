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
    doubtful: bool


def crop_disc(photo: Photo, locator: Locator, settings: Settings) -> DiscCrop:
    sighting = locator(photo)
    window = sighting.disc.widened(settings.crop_scale)
    return DiscCrop(photo.crop(window, settings.crop_size), window, photo.shape, sighting.doubtful)


def outline_disc(crop: DiscCrop, logits: np.ndarray, settings: Settings) -> Segmentation:
    outlines = trace(logits, crop.window, crop.photo_shape, settings.threshold)
    return Segmentation(outlines, crop.pixels, crop.window, crop.doubtful)
