"""Recognising the folders that cupdisc and MONAI Label write."""

from pathlib import Path

# What an output folder holds.
TABLE, MASKS, REPORT, PREVIEWS = "measurements.csv", "masks", "report.html", "previews"


# What a MONAI Label studies folder holds beside its photos, and the tag of the labels that people saved.
LABELS, MODELS, FINAL = "labels", "models", "final"


def is_results_folder(folder: Path) -> bool:
    """Whether cupdisc has used a folder for its output."""
    if not (folder / TABLE).is_file():
        return False
    with (folder / TABLE).open(encoding="utf-8-sig", errors="replace") as lines:
        return lines.readline().startswith("file,status,reason,mask,")


def is_studies_folder(folder: Path) -> bool:
    """Whether MONAI Label has used a folder for its studies."""
    return (folder / LABELS / FINAL).is_dir()


def is_output_folder(folder: Path) -> bool:
    if folder.name in (MASKS, PREVIEWS):
        return is_results_folder(folder.parent)
    return folder.name in (LABELS, MODELS) and is_studies_folder(folder.parent)
