"""Whose eye each photo shows."""

from collections.abc import Mapping
from pathlib import Path

from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.photo_table import PhotoTable, Titles
from cupdisc.io.subject import patient_key

PATIENTS_FILE = "patients.csv"


def patients_table(folder: Path) -> Path | None:
    """The user's own. The one that cupdisc writes has a row for each patient, and names no photo."""
    if not (file := folder / PATIENTS_FILE).is_file():
        return None
    with file.open("rb") as stream:
        return None if b"vcdr_asymmetry" in stream.read(4096) else file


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
