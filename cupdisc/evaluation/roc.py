"""How well vCDR tells glaucoma from its absence."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cupdisc.evaluation.bootstrap import bootstrap_interval, interval_over_patients

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Roc:
    """The vCDR of the photos with glaucoma, and of those without."""

    positives: np.ndarray
    negatives: np.ndarray
    undiagnosed: int = 0
    failed: int = 0
    patients: Sequence[Sequence[str]] = ()  # of the positives, and of the negatives

    @classmethod
    def of(
        cls,
        vcdr: Mapping[str, float],
        diagnoses: Mapping[str, bool],
        count: int,
        patients: Mapping[str, str] | None = None,
    ) -> "Roc | None":
        """Of `count` photos, those that failed have no `vcdr`. None where the others are all of one kind."""
        measured = [name for name in diagnoses if name in vcdr]
        if len({diagnoses[name] for name in measured}) < 2:
            logger.warning("There is no ROC curve, since all photos with glaucoma failed, or all without")
            return None
        groups = [
            [name for name in measured if diagnoses[name] == has_glaucoma] for has_glaucoma in (True, False)
        ]
        positives, negatives = (np.array([vcdr[name] for name in group]) for group in groups)
        owners = [[patients[name] for name in group] for group in groups] if patients else []
        return cls(positives, negatives, count - len(diagnoses), len(diagnoses) - len(measured), owners)

    @property
    def auc(self) -> float:
        return _auc(self.positives, self.negatives)

    @cached_property
    def interval(self) -> tuple[float, float]:
        """The AUC's 95% bootstrap interval."""
        if self.patients:
            return interval_over_patients(_auc, [self.positives, self.negatives], self.patients)
        return bootstrap_interval(_auc, self.positives, self.negatives)

    def curve(self) -> tuple[np.ndarray, np.ndarray]:
        """The false and the true positive rates of "vCDR is at least t", as t falls."""
        thresholds = np.append(np.unique(np.concatenate([self.positives, self.negatives])), np.inf)[::-1]
        false, true = (
            1 - np.searchsorted(np.sort(each), thresholds) / len(each)
            for each in (self.negatives, self.positives)
        )
        return false, true

    def summary(self) -> dict[str, float]:
        low, high = self.interval
        return {
            "count": len(self.positives) + len(self.negatives),
            "mean": self.auc,
            "low": low,
            "high": high,
        }

    def __str__(self) -> str:
        low, high = self.interval
        return (
            f"AUC of vCDR for glaucoma: {self.auc:.3f} (95% interval {low:.3f} to {high:.3f})\n"
            f"Photos with glaucoma: {len(self.positives)}. Without: {len(self.negatives)}. "
            f"No diagnosis, and left out: {self.undiagnosed}. Failed, and left out: {self.failed}."
        )


def _auc(positives: np.ndarray, negatives: np.ndarray) -> float:
    """The chance that a photo with glaucoma has the larger vCDR; a tie counts half."""
    negatives = np.sort(negatives)
    return float(
        (
            np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        ).mean()
        / 2
        / len(negatives)
    )
