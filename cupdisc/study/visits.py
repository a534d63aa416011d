"""The photos of one eye on one day, and which of them speak for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from cupdisc.core.acquisition import Eye
from cupdisc.io.subject import patient_key
from cupdisc.study.row import Row

PERSON = "person"


@dataclass(frozen=True, slots=True)
class Visit:
    """
    Attributes:
        eye: None for a patient's photos whose side is not known. None of those is used.
        date: empty where it is not known.
        author: `PERSON`, or the name of the model that outlined the photos that are used.
        ratios: their vCDRs.
    """

    patient: str
    eye: Eye | None
    date: str
    rows: Sequence[Row]
    used: Sequence[Row] = ()
    author: str = ""
    ratios: Sequence[float] = ()

    @classmethod
    def of(cls, patient: str, eye: Eye | None, date: str, rows: Sequence[Row]) -> "Visit":
        """It uses the `ok` photos that a person outlined, or else those of the model that outlined most."""
        usable = [
            (row, PERSON if drawing.by_person else drawing.model, drawing.vcdr)
            for row in rows
            if (drawing := row.drawing) and drawing.vcdr is not None and row.status_and_reason()[0] == "ok"
        ]
        if not usable or not eye:
            return cls(patient, eye, date, rows)
        if len(usable) > 1:
            authors = Counter(author for _, author, _ in usable)
            chosen = PERSON if PERSON in authors else max(sorted(authors), key=authors.__getitem__)
            # Copies of a photo count once.
            usable = list(
                {each[0].source.content or each[0].id: each for each in usable if each[1] == chosen}.values()
            )
        used, [author, *_], ratios = zip(*usable, strict=True)
        return cls(patient, eye, date, rows, used, author, ratios)

    @property
    def vcdr(self) -> float:
        return median(self.ratios)

    def author_cells(self) -> dict[str, str]:
        return (
            {"outlined_by": PERSON}
            if self.author == PERSON
            else {"outlined_by": "model", "model": self.author}
        )


def visits_by_patient(rows: Iterable[Row]) -> list[list[Visit]]:
    """For each known patient: the right eye's visits by date, the left's, and then those of no known side."""
    patients = defaultdict(list)
    for row in rows:
        if patient := row.patient:
            patients[patient_key(patient)].append(row)
    return list(map(_visits_of, patients.values()))


def _visits_of(rows: Sequence[Row]) -> list[Visit]:
    groups, patient = defaultdict(list), rows[0].patient.strip()
    for row in rows:
        groups[row.eye, row.subject.date].append(row)
    order = sorted(groups, key=lambda key: (("right", "left", None).index(key[0]), key[1]))
    return [Visit.of(patient, eye, date, groups[eye, date]) for eye, date in order]


def shared_cells(rows: Sequence[Row], columns: Sequence[str]) -> dict[str, str]:
    """The user's own cells on which all rows that have one agree."""
    found = ({row.users_cells.get(column, "") for row in rows} - {""} for column in columns)
    return {column: cells.pop() for column, cells in zip(columns, found, strict=True) if len(cells) == 1}


def mixed_authors(visits: Iterable[Visit]) -> str:
    """What a comparison of these visits has to be read with."""
    authors = {visit.author for visit in visits}
    if len(authors) < 2:
        return ""
    return (
        "compares a person's outlines with a model's"
        if PERSON in authors
        else "compares two models' outlines"
    )
