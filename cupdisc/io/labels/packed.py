"""Labels that are small enough to keep thousands in memory, or in a line of a file."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np

from cupdisc.core.outlines import Outlines


@dataclass(frozen=True)
class PackedLabel:
    """Exact, and equal for equal masks.

    Attributes:
        box: the top, left, height and width of the disc.
        edges: where the disc and then the cup start and end in each row, as steps from the row above.
    """

    shape: tuple[int, int]
    box: tuple[int, int, int, int]
    edges: bytes

    @classmethod
    def of(cls, label: np.ndarray) -> "PackedLabel":
        return cls.of_outlines(Outlines.of_mask(label))

    @classmethod
    def of_outlines(cls, outlines: Outlines) -> "PackedLabel":
        left, top, width, height = cv2.boundingRect(outlines.disc.view(np.uint8))
        parts = (
            part[top : top + height, left : left + width].ravel() for part in (outlines.disc, outlines.cup)
        )
        flat = np.concatenate([[False], *parts, [False]])
        steps = np.diff(np.flatnonzero(flat[1:] != flat[:-1]).reshape(-1, 2), axis=0, prepend=0)
        planes = steps.astype("<i4").reshape(-1, 1).view(np.uint8).T  # the high bytes are all alike
        box = (outlines.top + top, outlines.left + left, height, width)
        return cls(outlines.photo_shape, box, zlib.compress(planes.tobytes()))

    def outlines(self) -> Outlines:
        top, left, height, width = self.box
        planes = np.frombuffer(zlib.decompress(self.edges), np.uint8).reshape(4, -1)
        edges = planes.T.copy().view("<i4").reshape(-1, 2).cumsum(axis=0).ravel()
        runs = np.diff(edges, prepend=0, append=2 * height * width)
        disc, cup = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(2, height, width)
        return Outlines(disc, cup, top, left, self.shape)

    def unpacked(self) -> np.ndarray:
        return self.outlines().mask()
