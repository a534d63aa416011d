"""How far an adaptation has come."""

from collections.abc import Callable

# About the seconds that each takes on two cores, so that the time left holds from one stage to the next.
COSTS = {"photo": 0.02, "outline": 0.006, "run": 3.0, "adapt": 0.6, "self_train": 0.6, "fine_tune": 0.06}


class Progress:
    """`show` gets the share that is done, which never falls."""

    def __init__(self, show: Callable[[float], None]) -> None:
        self._show = show
        self._share = self._left = 0.0

    def expect(self, **counts: float) -> None:
        """State all that is still to come, by the names in `COSTS`."""
        self._left = sum(COSTS[name] * count for name, count in counts.items())

    def did(self, name: str, count: float = 1) -> None:
        if cost := min(COSTS[name] * count, self._left):
            self._share += (1 - self._share) * cost / self._left
            self._left -= cost
            self._show(self._share)
