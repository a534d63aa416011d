"""Keeping a patient's photos together. Two photos of one person are too alike to test one on the other."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of
from cupdisc.core.paths import some_of
from cupdisc.io.cases import Case
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.patients import find_patients
from cupdisc.io.photo_table import Titles
from cupdisc.io.subject import patient_key

Item = TypeVar("Item")


def with_patients(
    cases: Sequence[Case],
    table: Path | None = None,
    names: NamePattern | None = None,
    titles: Titles | None = None,
) -> list[Case]:
    """Each case with a key for its patient: by the pattern, the table, or what the case knew.

    Where none of them says, only the copies of a photo share one.
    """
    found = find_patients({case.name: case.photo for case in cases}, table, names, titles)
    patients = [found.get(case.name) or patient_key(case.patient) for case in cases]
    unknown = [case.name for case, patient in zip(cases, patients, strict=True) if not patient]
    if unknown and (names or table):
        stated = f"the pattern {names.text}" if names else table
        raise CupdiscError(f"{stated} gives no patient for {some_of(unknown, 20)}")
    first_with: dict[str, str] = {}
    contents = (content_of(case.photo) or str(case.photo) for case in cases)
    return [
        replace(case, patient=first_with.setdefault(content, patient or content))
        for case, patient, content in zip(cases, patients, contents, strict=True)
    ]


def make_folds(items: Sequence[Item], patients: Sequence[str], count: int, seed: int) -> list[list[Item]]:
    """At most `count` folds of whole patients, as even in size as those allow."""
    groups = defaultdict(list)
    for item, patient in zip(items, patients, strict=True):
        groups[patient].append(item)
    folds: list[list[Item]] = [[] for _ in range(min(count, len(groups)))]
    for group in sorted(
        random.Random(seed).sample(list(groups.values()), len(groups)), key=len, reverse=True
    ):
        min(folds, key=len).extend(group)
    return folds
