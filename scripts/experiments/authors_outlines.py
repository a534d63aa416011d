"""The post-processing behind the BEAL paper's scores, for one marked row of its table.

It is no part of the product: it has thresholds for each target, and sizes in the photo's pixels.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from skimage.morphology import diamond

from cupdisc.analysis.postprocessing import FAR_OUTSIDE
from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.core.geometry import uncrop
from cupdisc.core.outlines import Outlines, largest_component
from cupdisc.inference.model import Model
from cupdisc.inference.pipeline import crop_disc, outline_disc
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.photo import Photo, PhotoSource

# For the disc, and for the cup.
THRESHOLDS = {"drishti": (0.5, 0.1), "rim-one": (0.75, 0.75)}


class AuthorsModel(Model):
    def __init__(self, folder: Path, thresholds: tuple[float, float]) -> None:
        super().__init__(folder)
        self.thresholds = thresholds

    def segment(self, source: PhotoSource, acquisition: Acquisition = UNSTATED) -> Segmentation:
        photo = Photo(source)
        crop = crop_disc(photo, self.locator, self.settings)
        channels = self.network(crop.pixels)
        rows, columns = crop.window.slices(crop.photo_shape)
        disc, cup = (
            clean(
                uncrop(logits, crop.window, rows, columns, outside=FAR_OUTSIDE) > np.log(level / (1 - level))
            )
            for logits, level in zip(channels, self.thresholds, strict=True)
        )
        # The authors score the cup by itself, wherever it lies. Here the disc grows to hold it.
        outlines = Outlines(disc | cup, cup, rows.start, columns.start, crop.photo_shape)
        return replace(
            outline_disc(crop, channels, self.settings), outlines=outlines, acquisition=acquisition
        )


def clean(region: np.ndarray) -> np.ndarray:
    """Five 7x7 medians, an erosion by a diamond of radius 7, and then the largest piece without holes."""
    pixels: np.ndarray = region.astype(np.uint8)
    for _ in range(5):
        pixels = cv2.medianBlur(pixels, 7)
    return largest_component(cv2.erode(pixels, diamond(7)).astype(bool))
