"""Which sizes of cup the outlines cover. Sizes are the starting model's vCDR, which every photo has."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cupdisc.training.adaptation.examples import Example

REACH = 0.05  # beyond the outlined cups, over which a correction fades to none
_LEAST_SPAN = 0.3
_MOST_MISSED = 0.03  # of the photos
_SMALL, _LARGE = 0.4, 0.75  # few cups in any clinic lie much beyond these


@dataclass(frozen=True)
class Coverage:
    """
    Attributes:
        low, high: the smallest and the largest cup that a person drew.
        below, above: the photos whose cups are out of the reach of those.
        is_wide: they span much of the range and, with the accepted ones, leave few photos out of reach.
    """

    low: float
    high: float
    below: int
    above: int
    is_wide: bool

    @classmethod
    def of(cls, examples: Sequence[Example], photos: np.ndarray) -> "Coverage | None":
        """`photos` holds the vCDR of the camera's gradable photos. None where a person drew no cup."""
        drawn = [each.vcdr for each in examples if each.tells_cup and each.judges]
        if not drawn:
            return None
        known = [each.vcdr for each in examples if each.tells_cup]
        missed = np.sum((photos < min(known) - REACH) | (photos > max(known) + REACH))
        low, high = min(drawn), max(drawn)
        is_wide = bool(high - low >= _LEAST_SPAN and missed <= _MOST_MISSED * len(photos))
        return cls(low, high, int(np.sum(photos < low - REACH)), int(np.sum(photos > high + REACH)), is_wide)

    def share(self, vcdr: np.ndarray) -> np.ndarray:
        """How much of a correction holds at these sizes. It goes on past an end that few cups pass."""
        first = float((self.is_wide or self.low <= _SMALL) and not self.below)
        last = float((self.is_wide or self.high >= _LARGE) and not self.above)
        return np.interp(
            vcdr, [self.low - REACH, self.low, self.high, self.high + REACH], [first, 1, 1, last]
        )

    def __str__(self) -> str:
        lines = [f"The corrected cups are those that the model puts from {self.low:.2f} to {self.high:.2f}."]
        if not self.is_wide:
            ends = {
                f"small cups, under {self.low - REACH:.2f} ({self.below} of the photos)": (0, self.below),
                f"large cups, over {self.high + REACH:.2f} ({self.above} of the photos)": (1, self.above),
            }
            missing = [name for name, (end, count) in ends.items() if count or not self.share(np.array(end))]
            lines.append(f"Missing, and left as they were: {', and '.join(missing)}.")
            lines.append("`cupdisc suggest` names photos that fill the gaps.")
        return "\n".join(lines)
