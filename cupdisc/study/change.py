"""An eye's change over its visits, against the noise between two photos of one day."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import linear_regression
from typing import Any

import numpy as np

from cupdisc.analysis.agreement import repeatability_limit
from cupdisc.study.visits import PERSON, Visit, mixed_authors

LEAST_PAIRS = 19
USUAL_LIMIT = 0.061  # the shipped model's, on a clinic's repeated photos
CHANGE_COLUMNS = ["years", "vcdr_change", "vcdr_change_per_year", "noise_limit", "change_exceeds_noise"]


@dataclass(frozen=True)
class Noise:
    """By author: the limit of 95% of differences in vCDR, and the number of pairs that it rests on."""

    limits: dict[str, tuple[float, int]]

    @classmethod
    def of(cls, visits: Iterable[Visit]) -> "Noise":
        """Each visit gives one pair, so that no eye with many photos decides."""
        differences = defaultdict(list)
        for visit in visits:
            if len(visit.ratios) > 1:
                differences[visit.author].append(visit.ratios[1] - visit.ratios[0])
        enough = {author: each for author, each in differences.items() if len(each) >= LEAST_PAIRS}
        return cls(
            {
                author: (round(repeatability_limit(np.array(each)), 4), len(each))
                for author, each in enough.items()
            }
        )

    def limit_for(self, author: str) -> float | None:
        if author in self.limits:
            return self.limits[author][0]
        return None if author == PERSON else USUAL_LIMIT


def change_at(visit: Visit, patients_visits: Sequence[Visit], noise: Noise) -> dict[str, Any]:
    """Its cells in `CHANGE_COLUMNS`, from the eye's first usable visit, and perhaps a `note`."""
    series = [
        each
        for each in patients_visits
        if each.eye == visit.eye and each.used and "" < each.date <= visit.date
    ]
    if not visit.used or len(series) < 2:
        return {}
    days = [datetime.date.fromisoformat(each.date).toordinal() for each in series]
    years = [(day - days[0]) / 365.25 for day in days]
    change = round(visit.vcdr - series[0].vcdr, 4)
    rate = linear_regression(years, [each.vcdr for each in series]).slope
    cells = {"years": years[-1], "vcdr_change": change, "vcdr_change_per_year": rate}
    if note := mixed_authors([series[0], visit]):
        return cells | {"note": f"the change {note}"}
    if (limit := noise.limit_for(visit.author)) is None:
        return cells | {"note": f"the noise of a person's outlines needs {LEAST_PAIRS} repeated photos"}
    note = mixed_authors(series)
    return cells | {
        "noise_limit": limit,
        "change_exceeds_noise": abs(change) > limit,
        "note": note and f"the rate {note}",
    }
