"""Keeping a patient's photos together. Two photos of one person are too alike to test one on the other."""

import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import Case
from cupdisc.io.tables import read_column

PATIENTS_FILE = "patients.csv"


def group_by_patient(cases: Sequence[Case], table: Path | None) -> list[list[Case]]:
    """Each patient's cases, by a CSV file with the columns `file` and `patient`. Without one, each alone.

    `file` is the photo's path from `images/`, or from the table's own folder.
    """
    if table is None:
        return [[case] for case in cases]
    by_name = read_column(table, "patient")
    by_path = {(table.parent / name).resolve(): patient for name, patient in by_name.items()}
    groups = defaultdict(list)
    for case in cases:
        groups[by_name.get(case.name) or by_path.get(case.photo.resolve(), "")].append(case)
    if "" in groups:
        raise CupdiscError(f"{table} gives no patient for {', '.join(case.name for case in groups[''])}")
    if len(groups) < 2:
        raise CupdiscError(f"cross-validation needs photos of at least two patients, and {table} gives one")
    return list(groups.values())


def make_folds(patients: Sequence[Sequence[Case]], count: int, seed: int) -> list[list[Case]]:
    """At most `count` folds of whole patients, as even in size as those allow."""
    shuffled = random.Random(seed).sample(patients, len(patients))
    folds: list[list[Case]] = [[] for _ in range(min(count, len(patients)))]
    for cases in sorted(shuffled, key=len, reverse=True):
        min(folds, key=len).extend(cases)
    return folds
