"""A random sample that graders outline from nothing, and their agreement with the model and each other."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from cupdisc.analysis.agreement import dice, icc, limits_of_agreement
from cupdisc.core.errors import CupdiscError
from cupdisc.inference.lineage import mark_of, taught_by
from cupdisc.study.models import models_at_hand
from cupdisc.study.records import Audit, Drawing, Review, now
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row

AUDIT_COLUMNS = [
    *("first", "second", "photos", "disc_dice", "cup_dice", "vcdr_error"),
    *("vcdr_bias", "vcdr_lower_limit", "vcdr_upper_limit", "vcdr_icc"),
]
_LEAST_FOR_LIMITS = 3


def draw_audit(results: ResultFolder, count: int) -> None:
    """Make the sample that large, from the photos that the model found `ok` and did not learn from.

    Verdicts play no part, or the photos that a reviewer had to correct would be missing from it.
    """
    taught = {mark for folder in models_at_hand(results).values() for mark in taught_by(folder)}
    with results.locked():
        if (missing := count - len(audit_rows(results))) <= 0:
            return
        contents = {row.source.content for row in results.ordered() if row.result.status == "ok"}
        free = sorted(each for each in contents - {"", *results.audited} if mark_of(each) not in taught)
        if len(free) < missing:
            most = count - missing + len(free)
            raise CupdiscError(f"only {most} photos can be audited: those that are ok, and taught no model")
        results.add_persons_work(
            Audit(now(), [*results.audited, *random.SystemRandom().sample(free, missing)])
        )


def audit_rows(results: ResultFolder) -> list[Row]:
    """In the order drawn, and of a photo's copies the one with audit outlines. Hold the lock."""
    found: dict[str, list[Row]] = {content: [] for content in results.audited}
    for row in results.ordered() if found else ():
        found.get(row.source.content, []).append(row)
    return [
        max(rows, key=lambda row: any(each.audit for each in row.history)) for rows in found.values() if rows
    ]


def audit_reviews(row: Row) -> dict[str, Review]:
    """Each grader's latest."""
    return {review.grader: review for review in row.history if review.audit}


def agreements(rows: Iterable[Row]) -> list[dict[str, Any]]:
    """The rows of `audit.csv`: each model against each grader, and then the graders against each other."""
    pairs = defaultdict(list)
    for row in rows:
        drawings = dict(sorted(_graders_drawings(row)))
        if drawings and (models := row.whole(row.result.drawing)) and models.key:
            drawings = {f"model {models.model}": models, **drawings}
        for names in combinations(drawings, 2):
            pairs[names].append((drawings[names[0]], drawings[names[1]]))
    order = sorted(pairs, key=lambda names: (not names[0].startswith("model"), names))
    return [{"first": first, "second": second, **_agreement(pairs[first, second])} for first, second in order]


def _graders_drawings(row: Row) -> Iterator[tuple[str, Drawing]]:
    for grader, review in audit_reviews(row).items():
        if review.verdict == "corrected" and review.drawing and review.drawing.vcdr is not None:
            yield f"grader {grader}".strip(), review.drawing


def _agreement(pairs: Sequence[tuple[Drawing, Drawing]]) -> dict[str, Any]:
    """Differences are the first's vCDR minus the second's."""
    masks = ([drawing.packed().unpacked() for drawing in pair] for pair in pairs)
    disc, cup = np.mean(
        [[dice(first >= level, second >= level) for level in (1, 2)] for first, second in masks], axis=0
    )
    ratios = np.array([[drawing.vcdr for drawing in pair] for pair in pairs], float)
    differences = ratios[:, 0] - ratios[:, 1]
    cells = {"photos": len(pairs), "disc_dice": float(disc), "cup_dice": float(cup)}
    cells |= {"vcdr_error": float(np.abs(differences).mean()), "vcdr_bias": float(differences.mean())}
    if len(pairs) >= _LEAST_FOR_LIMITS:
        lower, _, upper = limits_of_agreement(differences)
        cells |= {"vcdr_lower_limit": lower, "vcdr_upper_limit": upper, "vcdr_icc": icc(ratios)}
    return cells
