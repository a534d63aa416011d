"""The scores of a set of photos: means with intervals, as text and as files."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from pathlib import Path

import numpy as np

from cupdisc.core.atomic import atomic_write
from cupdisc.evaluation.bootstrap import interval_over_patients
from cupdisc.evaluation.roc import Roc
from cupdisc.evaluation.scores import Scores
from cupdisc.io.folders import SCORES
from cupdisc.io.tables import write_table

FOUND_DICE = 0.5
_TITLES = {
    "disc_dice": "Disc Dice",
    "cup_dice": "Cup Dice",
    "disc_distance_px": "Disc surface distance, px",
    "cup_distance_px": "Cup surface distance, px",
    "disc_distance_percent": "Disc surface distance, % of disc height",
    "cup_distance_percent": "Cup surface distance, % of disc height",
    "vcdr_error": "vCDR absolute error",
    "vcdr_coverage": "True vCDR inside the 90% interval",
    "vcdr_bias": "vCDR bias (model - truth)",
}
CUP_SIZES = {"small": (0, 0.4), "middling": (0.4, 0.7), "large": (0.7, math.inf)}
_SIZE_TITLES = {
    "vcdr_bias_small": "  small cups, true vCDR below 0.4",
    "vcdr_bias_middling": "  middling cups, 0.4 to 0.7",
    "vcdr_bias_large": "  large cups, 0.7 and above",
}


@dataclass(frozen=True)
class Estimate:
    """A mean over `count` photos and its 95% bootstrap interval. One patient gives no interval."""

    count: int
    mean: float | None = None
    low: float | None = None
    high: float | None = None

    @classmethod
    def of(cls, values: np.ndarray, patients: Sequence[str] | None = None) -> "Estimate":
        known = ~np.isnan(values)
        values, owners = values[known], np.array(patients or range(len(known)))[known].tolist()
        if len(set(owners)) < 2:
            return cls(len(values), float(values.mean()) if len(values) else None)
        return cls(len(values), float(values.mean()), *interval_over_patients(np.mean, [values], [owners]))


class Evaluation:
    def __init__(
        self,
        scores: Mapping[str, Scores],
        roc: Roc | None = None,
        failed: int | None = None,
        patients: Mapping[str, str] | None = None,
    ) -> None:
        """`patients` has a key for each photo's patient."""
        owners = [patients[name] if patients else name for name in scores]
        self.patient_count = len(set(owners))
        self.scores = scores
        self.roc = roc
        self.failed = sum(math.isnan(score.vcdr) for score in scores.values()) if failed is None else failed
        self.found = sum(score.disc_dice >= FOUND_DICE for score in scores.values())
        self.estimates = {name: Estimate.of(self.column(name), owners) for name in _TITLES}
        truth, bias = self.column("true_vcdr"), self.column("vcdr_bias")
        for size, (least, most) in CUP_SIZES.items():
            self.estimates[f"vcdr_bias_{size}"] = Estimate.of(
                np.where((least <= truth) & (truth < most), bias, np.nan), owners
            )

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [self._table() if self.scores else "", str(self.roc or "")]))

    def _table(self) -> str:
        lines = [
            f"Photos: {len(self.scores)}. Failed, and counted as 0: {self.failed}. "
            f"Disc found (Dice {FOUND_DICE} or more): {self.found}.",
            *(
                [f"The intervals resample {self.patient_count} patients."]
                if self.patient_count < len(self.scores)
                else []
            ),
            "",
            f"{'':40}{'mean':>8}{'95% interval':>21}{'photos':>8}",
        ]
        for name, title in (_TITLES | _SIZE_TITLES).items():
            estimate = self.estimates[name]
            mean = "-" if estimate.mean is None else f"{estimate.mean:.3f}"
            interval = "-" if estimate.low is None else f"{estimate.low:.3f} to {estimate.high:.3f}"
            lines.append(f"{title:40}{mean:>8}{interval:>21}{estimate.count:>8}")
        return "\n".join(lines)

    def write(self, folder: Path) -> None:
        """Write each photo's scores to `scores.csv`, and the means to `scores.json`."""
        rows = ({"file": name, **asdict(score)} for name, score in self.scores.items())
        write_table(folder / SCORES, ["file", *(field.name for field in fields(Scores))], rows)
        counts = {"photos": len(self.scores), "failed": self.failed, "found": self.found}
        summary: dict[str, object] = counts | {
            name: asdict(estimate) for name, estimate in self.estimates.items()
        }
        summary |= {"auc": self.roc.summary()} if self.roc else {}
        atomic_write(folder / "scores.json", json.dumps(summary, indent=2).encode() + b"\n")

    def column(self, name: str) -> np.ndarray:
        return np.array([getattr(score, name) for score in self.scores.values()])
