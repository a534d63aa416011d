"""Where the locator has found a disc."""

from dataclasses import dataclass
from typing import Literal

from cupdisc.core.geometry import Window


@dataclass(frozen=True)
class Surroundings:
    """What the picture around a disc shows.

    Attributes:
        place: the likeliest x and y of the fovea.
        in_view, upside_down, swapped: the probabilities that the fovea is there, that the photo's top
            is the eye's bottom, and that its red and blue are swapped.
    """

    place: tuple[float, float]
    in_view: float
    upside_down: float
    swapped: float


@dataclass(frozen=True)
class Detection:
    """
    Attributes:
        disc: a window whose side is the disc's longest diameter.
        confidence: from 0 to 1.
        partner: where there is a second disc, as in a stereo pair, or that there are more.
        surroundings, quality: None with a model that has no network for them.
    """

    disc: Window
    confidence: float
    partner: Literal["", "right", "below", "several"] = ""
    surroundings: Surroundings | None = None
    quality: float | None = None
