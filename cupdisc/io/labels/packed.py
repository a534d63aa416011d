"""Labels that are small enough to keep thousands in memory, so that their files are read only once."""

import zlib
from dataclasses import dataclass

import cv2
import numpy as np


@dataclass(frozen=True)
class PackedLabel:
    shape: tuple[int, ...]
    box: tuple[slice, slice]
    content: bytes

    @classmethod
    def of(cls, label: np.ndarray) -> "PackedLabel":
        left, top, width, height = cv2.boundingRect(label)
        box = np.s_[top : top + height, left : left + width]
        return cls(label.shape, box, zlib.compress(label[box].tobytes(), 1))

    def unpacked(self) -> np.ndarray:
        label = np.zeros(self.shape, np.uint8)
        label[self.box] = np.frombuffer(zlib.decompress(self.content), np.uint8).reshape(
            label[self.box].shape
        )
        return label
