"""Looking around the disc: for the fovea, and for a photo that is upside down or has its colours swapped."""

from dataclasses import dataclass

import numpy as np

from cupdisc.core.detection import Surroundings
from cupdisc.core.geometry import Window
from cupdisc.inference.runtime import Network
from cupdisc.io.photo import Photo

SIZE, SCALE = 128, 8  # of the network's view, in pixels and in disc diameters
_REACH = 2  # cells about the likeliest, which give the fovea's place and its probability


@dataclass(frozen=True)
class FoveaFinder:
    network: Network

    def __call__(self, photo: Photo, disc: Window) -> Surroundings:
        window = disc.widened(SCALE)
        place, *flags = self.network(photo.crop(window, SIZE))
        odds = np.exp(place.astype(float))
        row, column = np.unravel_index(odds.argmax(), odds.shape)
        rows, columns = np.indices(odds.shape)
        near = odds * (np.maximum(abs(rows - row), abs(columns - column)) <= _REACH)
        x, y = (float(np.average(each, weights=near)) + 0.5 for each in (columns, rows))
        fovea = window.from_crop(Window(x, y, 1), len(place))
        upside_down, swapped = (float(1 / (1 + np.exp(-flag[0, 0].astype(float)))) for flag in flags)
        return Surroundings((fovea.x, fovea.y), float(near.sum() / (odds.sum() + 1)), upside_down, swapped)
