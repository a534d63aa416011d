"""Whose eye each photo shows."""

from collections.abc import Mapping
from pathlib import Path

from cupdisc.io.name_pattern import NamePattern, patient_key
from cupdisc.io.photo_table import PhotoTable, Titles

PATIENTS_FILE = "patients.csv"


def patients_table(folder: Path) -> Path | None:
    return folder / PATIENTS_FILE if (folder / PATIENTS_FILE).is_file() else None


def find_patients(
    photos: Mapping[str, Path],
    table: Path | None,
    names: NamePattern | None = None,
    titles: Titles | None = None,
) -> dict[str, str]:
    """A `patient_key` for each photo whose path fits the pattern, or else that the table lists."""
    patients = PhotoTable(table, "patient", titles=titles).values_for(photos) if table else {}
    for name, photo in photos.items() if names else ():
        if (subject := names and names.read(photo)) and subject.patient:
            patients[name] = subject.patient
    return {name: patient_key(patient) for name, patient in patients.items()}
