"""A photo's quality at its disc: 1, less the shift in vCDR that its state is expected to cause, in tenths."""

from dataclasses import dataclass

import numpy as np

from cupdisc.core.geometry import Window
from cupdisc.inference.runtime import Network
from cupdisc.io.photo import Photo

SIZE, SCALE = 128, 1.6  # of the network's view, in pixels and in disc diameters
WORTHLESS_SHIFT = 0.1


@dataclass(frozen=True)
class QualityGrader:
    network: Network

    def __call__(self, photo: Photo, disc: Window) -> float:
        return float(0.5 + 0.5 * np.tanh(self.network(photo.crop(disc.widened(SCALE), SIZE)).item() / 2))
