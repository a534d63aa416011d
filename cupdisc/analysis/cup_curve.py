"""A correction by the cup's size: from the vCDR that a model finds to the one that a clinic draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

_MOST_FACTOR = 2  # so that nothing makes much of a speck

# What a clinic's habit is likely to be, as standard deviations in vCDR: the same at all sizes,
# a slope, and bends of this width.
_CONSTANT, _SLOPE, _BEND, _BEND_WIDTH = 0.05, 0.2, 0.03, 0.15
# One hand's scatter, which counts for two photos, and the degrees of freedom of its heavy tails.
_SCATTER, _SCATTER_WEIGHT, _TAILS = 0.03, 2, 3
_ROUNDS = 12


@dataclass(frozen=True)
class CupCurve:
    """A line through points. The cup is scaled about its centre until its vCDR is on it."""

    found: Sequence[float] = (0.0, 1.0)
    drawn: Sequence[float] = (0.0, 1.0)

    def __post_init__(self) -> None:
        for name in ("found", "drawn"):
            object.__setattr__(self, name, tuple(round(float(each), 4) for each in getattr(self, name)))
        if not 2 <= len(self.found) == len(self.drawn) or sorted(self.found) != list(self.found):
            raise ValueError("cup_curve needs two or more rising values in found, and as many in drawn")

    def __call__(self, vcdr: np.ndarray | float) -> np.ndarray:
        return np.asarray(np.interp(vcdr, self.found, self.drawn))

    def factor(self, vcdr: float) -> float:
        if self.found == self.drawn or not vcdr:
            return 1.0
        return float(np.clip(self(vcdr) / vcdr, 0, _MOST_FACTOR))


def fit_shift(vcdr: np.ndarray, shifts: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A smooth function through photos' shifts, which is near 0 where they are few or disagree.

    It is a Gaussian process with Student's t for its noise, fitted by expectation-maximisation,
    so that a photo on which the model is far off does not bend it.
    """

    def covariance(at: np.ndarray) -> np.ndarray:
        line = _CONSTANT**2 + _SLOPE**2 * np.outer(at - vcdr.mean(), vcdr - vcdr.mean())
        return line + _BEND**2 * np.exp(-((np.subtract.outer(at, vcdr) / _BEND_WIDTH) ** 2) / 2)

    prior, weights, variance = covariance(vcdr), np.ones(len(vcdr)), _CONSTANT**2
    for _ in range(_ROUNDS):
        smoother = np.linalg.solve(prior + np.diag(variance / weights), prior).T
        squares = (shifts - smoother @ shifts) ** 2 + np.diag(prior - smoother @ prior)
        variance = (weights @ squares + _SCATTER_WEIGHT * _SCATTER**2) / (len(vcdr) + _SCATTER_WEIGHT)
        weights = (_TAILS + 1) / (_TAILS + squares / variance)
    coefficients = np.linalg.solve(prior + np.diag(variance / weights), shifts)
    return lambda at: covariance(at) @ coefficients
