"""How a photo was taken: which eye, and at what scale."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from cupdisc.core.errors import CupdiscError

Eye = Literal["right", "left"]
EYES = get_args(Eye)


@dataclass(frozen=True)
class Acquisition:
    """What the user states. It counts for more than the photo's file or its picture.

    Attributes:
        pixel_size: a pixel's side on the retina, in millimetres.
    """

    eye: Eye | None = None
    pixel_size: float | None = None

    def __post_init__(self) -> None:
        if self.eye not in (*EYES, None):
            raise CupdiscError(f"the eye must be right or left, not {self.eye!r}")
        size = self.pixel_size
        if size is not None and not (isinstance(size, float | np.floating) and 0 < size < 0.5):
            raise CupdiscError(
                f"the pixel size must be in millimetres on the retina, such as 0.005, not {size!r}"
            )

    @property
    def pixel_sides(self) -> tuple[float, float] | None:
        """A pixel's width and height."""
        return (float(self.pixel_size), float(self.pixel_size)) if self.pixel_size else None


UNSTATED = Acquisition()
