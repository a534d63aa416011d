"""What the user says of a photo."""

from dataclasses import dataclass

import numpy as np

from cupdisc.errors import CupdiscError
from cupdisc.formats.decoded import EYES, Eye


@dataclass(frozen=True)
class Known:
    """It counts for more than the photo's file or its picture.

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


NOTHING_KNOWN = Known()
