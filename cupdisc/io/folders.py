"""Recognising the folders that cupdisc and MONAI Label write."""

from contextlib import suppress
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.io.tables import read_table

# What an output folder holds.
TABLE, MASKS, REPORT, PREVIEWS = "measurements.csv", "masks", "report.html", "previews"
EYES, AUDIT, METHODS = "eyes.csv", "audit.csv", "methods.txt"
RECORDS, SCORES = "cupdisc-records", "scores.csv"
FORMAT, KEPT, EVALUATION = (f"{RECORDS}/{name}" for name in ("format.json", "kept", "evaluation.json"))
OLD_JOURNAL = ".finished.jsonl"  # up to 0.6.0
_FIRST_COLUMNS = ("file", "status", "reason", "mask")


# What a MONAI Label studies folder holds beside its photos, and the tag of the labels that people saved.
LABELS, MODELS, FINAL = "labels", "models", "final"


def is_results_folder(folder: Path) -> bool:
    """Whether cupdisc has used a folder for its output. Up to 0.6.0, only the table may show it."""
    if (folder / FORMAT).is_file():
        return True
    with suppress(CupdiscError):
        if (folder / TABLE).is_file() and all(map(read_table(folder / TABLE).find, _FIRST_COLUMNS)):
            return True
    return (folder / OLD_JOURNAL).is_file()


def is_studies_folder(folder: Path) -> bool:
    """Whether MONAI Label has used a folder for its studies."""
    return (folder / LABELS / FINAL).is_dir()


def is_output_folder(folder: Path) -> bool:
    if folder.name in (MASKS, PREVIEWS, RECORDS):
        return is_results_folder(folder.parent)
    return folder.name in (LABELS, MODELS) and is_studies_folder(folder.parent)
