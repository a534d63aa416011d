"""Where the locator has found a disc."""

from dataclasses import dataclass
from typing import Literal

from cupdisc.core.geometry import Window


@dataclass(frozen=True)
class Detection:
    """
    Attributes:
        disc: a window whose side is the disc's longest diameter.
        confidence: from 0 to 1.
        partner: where there is a second disc, as in a stereo pair.
    """

    disc: Window
    confidence: float
    partner: Literal["", "right", "below"] = ""
