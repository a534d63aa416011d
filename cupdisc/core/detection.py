"""Where the locator has found a disc."""

from dataclasses import dataclass

from cupdisc.core.geometry import Window


@dataclass(frozen=True)
class Detection:
    """
    Attributes:
        disc: a window whose side is the disc's longest diameter.
        confidence: from 0 to 1.
        is_stereo: there is a second disc to the right of this one, as in a stereo pair.
    """

    disc: Window
    confidence: float
    is_stereo: bool = False
