"""The disc and the cup of one photo, as regions on its grid."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

RIM, CUP = 1, 2
DISC_COLOUR = (0, 230, 118)
CUP_COLOUR = (41, 98, 255)


@dataclass(frozen=True)
class Outlines:
    """Disc and cup as masks of the part of the photo that starts at (top, left).

    The disc includes the cup, which may be empty.
    """

    disc: np.ndarray
    cup: np.ndarray
    top: int
    left: int
    photo_shape: tuple[int, int]

    @classmethod
    def of_mask(cls, mask: np.ndarray) -> "Outlines":
        left, top, width, height = cv2.boundingRect(mask)
        part = mask[top : top + height, left : left + width]
        return cls(part >= RIM, part == CUP, top, left, (mask.shape[0], mask.shape[1]))

    @property
    def box(self) -> tuple[slice, slice]:
        """The rows and columns of the photo that `disc` and `cup` cover."""
        height, width = self.disc.shape
        return slice(self.top, self.top + height), slice(self.left, self.left + width)

    def mask(self) -> np.ndarray:
        """The whole photo's grid: 0 background, 1 rim, 2 cup."""
        mask = np.zeros(self.photo_shape, np.uint8)
        mask[self.box] = self.disc.view(np.uint8) + self.cup
        return mask

    @cached_property
    def contours(self) -> list[np.ndarray]:
        """The centres of the disc's border pixels and of the cup's, as (x, y) on the photo."""
        corner = (self.left + 0.5, self.top + 0.5)
        return [largest_contour(part).reshape(-1, 2) + corner for part in (self.disc, self.cup)]

    def touches_edge(self) -> bool:
        points, _ = self.contours
        return bool((points < 1).any() or (points > np.array(self.photo_shape[::-1]) - 1).any())


def largest_contour(region: np.ndarray) -> np.ndarray:
    contours, _ = cv2.findContours(region.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return max(contours, key=cv2.contourArea, default=np.empty((0, 1, 2), np.int32))


def largest_component(region: np.ndarray) -> np.ndarray:
    """The largest piece of a region, with its holes filled."""
    piece = np.zeros(region.shape, np.uint8)
    if len(contour := largest_contour(region)):
        cv2.drawContours(piece, [contour], 0, (1,), cv2.FILLED)
    return piece.view(bool)
