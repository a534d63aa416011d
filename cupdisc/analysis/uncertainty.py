"""How unsure the network is of its outlines."""

import math
from dataclasses import dataclass

import numpy as np

_UNSURE = 2  # logits either side of the threshold; at 0.5, a probability from 0.12 to 0.88


@dataclass(frozen=True)
class UncertaintyBand:
    """The band about one outline in which the network is unsure, in disc diameters.

    Attributes:
        width: its mean width.
        height: how much taller the region is with the band than without.
    """

    width: float
    height: float

    @classmethod
    def of(cls, logits: np.ndarray, threshold: float, diameter: float) -> "UncertaintyBand":
        """From one channel of logits, on whose grid the disc is `diameter` pixels across."""
        level = math.log(threshold / (1 - threshold))
        band = np.count_nonzero(np.abs(logits - level) < _UNSURE)
        area = max(float(np.count_nonzero(logits > level)), (diameter / 10) ** 2)
        rows = np.count_nonzero(np.abs(logits.max(axis=1) - level) < _UNSURE)
        return cls(float(band / math.sqrt(4 * math.pi * area) / diameter), float(rows / diameter))
