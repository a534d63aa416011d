"""The rows of `patients.csv`, and the cut-offs that a healthy reference group gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cupdisc.study.visits import Visit, mixed_authors

PERCENTILE = 97.5
LEAST_REFERENCE = 40  # patients: with fewer, that percentile lies beyond them all
PATIENT_COLUMNS = [
    *("patient", "date", "vcdr_right", "vcdr_left", "vcdr_larger", "vcdr_asymmetry"),
    *("outlined_by_right", "outlined_by_left", "visits", "photos", "note"),
]
REFERENCE_COLUMNS = [
    "in_reference",
    "vcdr_cutoff",
    "vcdr_reaches_cutoff",
    "asymmetry_cutoff",
    "asymmetry_reaches_cutoff",
]


def latest_pair(visits: Sequence[Visit]) -> list[Visit]:
    """Both eyes on the latest day that has both; or else one, on its latest."""
    days = defaultdict(list)
    for visit in visits:
        if visit.used:
            days[visit.date].append(visit)
    return max(days.values(), key=lambda day: (len(day), day[0].date), default=[])


@dataclass(frozen=True)
class Reference:
    """The patients whose photos have `value` in the user's `column`, and no other value."""

    column: str
    value: str
    eyes: int = 0
    pairs: int = 0
    vcdr: float | None = None
    asymmetry: float | None = None

    @classmethod
    def of(cls, patients: Sequence[Sequence[Visit]], column: str, value: str) -> "Reference":
        days = [day for visits in filter(cls(column, value).holds, patients) if (day := latest_pair(visits))]
        ratios = [visit.vcdr for day in days for visit in day]
        gaps = [abs(day[0].vcdr - day[1].vcdr) for day in days if len(day) == 2]
        cutoffs = (
            round(float(np.percentile(values, PERCENTILE)), 4) if count >= LEAST_REFERENCE else None
            for values, count in ((ratios, len(days)), (gaps, len(gaps)))
        )
        return cls(column, value, len(ratios), len(gaps), *cutoffs)

    def holds(self, visits: Sequence[Visit]) -> bool:
        cells = {
            row.users_cells.get(self.column, "").strip().casefold() for visit in visits for row in visit.rows
        }
        return cells - {""} == {self.value.casefold()}


def patient_row(visits: Sequence[Visit], reference: Reference | None) -> dict[str, Any]:
    day = latest_pair(visits)
    cells: dict[str, Any] = {
        "patient": visits[0].patient,
        "visits": len({visit.date for visit in visits}),
        "photos": sum(len(visit.rows) for visit in visits),
        "note": ["no eye has a usable photo", "only one eye has a usable photo", ""][len(day)],
    }
    for visit in day:
        cells |= {"date": visit.date, f"vcdr_{visit.eye}": visit.vcdr}
        cells |= {f"outlined_by_{visit.eye}": visit.author_cells()["outlined_by"]}
        cells["vcdr_larger"] = max(visit.vcdr, cells.get("vcdr_larger", 0))
    if len(day) == 2:
        note = mixed_authors(day)
        cells |= {"vcdr_asymmetry": abs(day[0].vcdr - day[1].vcdr), "note": note and f"the asymmetry {note}"}
    if reference:
        cells["in_reference"] = reference.holds(visits)
        for name, own, cutoff in (
            ("vcdr", "vcdr_larger", reference.vcdr),
            ("asymmetry", "vcdr_asymmetry", reference.asymmetry),
        ):
            cells[f"{name}_cutoff"] = cutoff
            if own in cells and cutoff is not None:
                cells[f"{name}_reaches_cutoff"] = round(cells[own], 4) >= cutoff
    return cells
