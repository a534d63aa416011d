"""How well vCDR tells glaucoma from its absence."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

_RESAMPLES = 2000


@dataclass(frozen=True)
class Roc:
    """The vCDR of the photos with glaucoma, and of those without."""

    ill: np.ndarray
    well: np.ndarray
    undiagnosed: int = 0

    @classmethod
    def of(cls, vcdr: Mapping[str, float], diagnoses: Mapping[str, bool]) -> "Roc":
        ill, well = (
            np.array([vcdr[name] for name in diagnoses if diagnoses[name] == is_ill])
            for is_ill in (True, False)
        )
        return cls(ill, well, len(vcdr) - len(diagnoses))

    @property
    def auc(self) -> float:
        return _auc(self.ill, self.well)

    @cached_property
    def interval(self) -> list[float]:
        """The AUC's 95% bootstrap interval."""
        random = np.random.default_rng(0)
        areas = [
            _auc(*(random.choice(group, len(group)) for group in (self.ill, self.well)))
            for _ in range(_RESAMPLES)
        ]
        return np.percentile(areas, [2.5, 97.5]).tolist()

    def curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The false and the true positive rates of "vCDR is at least t", as t falls."""
        thresholds = np.append(np.unique(np.concatenate([self.ill, self.well])), np.inf)[::-1]
        false, true = (
            1 - np.searchsorted(np.sort(each), thresholds) / len(each) for each in (self.well, self.ill)
        )
        return false, true

    def summary(self) -> dict[str, float]:
        low, high = self.interval
        return {"count": len(self.ill) + len(self.well), "mean": self.auc, "low": low, "high": high}

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"AUC of vCDR for glaucoma: {self.auc:.3f} (95% interval {low:.3f} to {high:.3f})\n"
            f"Photos with glaucoma: {len(self.ill)}. Without: {len(self.well)}. "
            f"No diagnosis, and left out: {self.undiagnosed}."
        )


def _auc(ill: np.ndarray, well: np.ndarray) -> float:
    """The chance that a photo with glaucoma has the larger vCDR; a tie counts half."""
    well = np.sort(well)
    return float(
        (np.searchsorted(well, ill, "left") + np.searchsorted(well, ill, "right")).mean() / 2 / len(well)
    )
