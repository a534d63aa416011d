"""The photos whose outlines would teach a model most."""

from collections.abc import Sequence

from cupdisc.analysis.spread import Cup, spread_over
from cupdisc.core.errors import CupdiscError
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.patients import find_patients, patients_table
from cupdisc.io.subject import patient_key
from cupdisc.study.places import path_at
from cupdisc.study.records import Suggested
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row

ROUND = 10  # photos


def suggest(
    results: ResultFolder,
    count: int = ROUND,
    *,
    names: NamePattern | None = None,
    besides: Sequence[Row] = (),
) -> list[Row]:
    """Gradable photos with no verdict, whose cups fill the gaps between those that a person has settled.

    Args:
        names: gives the patients, in place of what the folder knows.
        besides: count as settled.
    """
    with results.locked():
        every = list(results.ordered())
    rows, patients = [row for row in every if row.drawing and row.drawing.vcdr is not None], {}
    if (table := patients_table(results.folder)) or names:
        photos = {row.source.file: path_at(row.source.place or row.source.found_as) for row in every}
        patients = find_patients(photos, table, names)

    def cup_of(row: Row) -> Cup:
        patient = patients.get(row.source.file) or patient_key(row.patient)
        # The model's, also where a person has drawn: it is the model's range that has to be covered.
        drawing = row.result.drawing or row.drawing
        return Cup((drawing and drawing.vcdr) or 0, patient or row.source.content or row.id)

    settled = {row for row in rows if row.is_label} | set(besides)
    audited = set(results.audited)
    open_rows = [
        row
        for row in rows
        if row not in settled and row.source.content not in audited and row.status_and_reason()[0] == "ok"
    ]
    chosen = spread_over(list(map(cup_of, open_rows)), count, taken=list(map(cup_of, settled)))
    return [open_rows[index] for index in chosen]


def begin_round(results: ResultFolder) -> None:
    """Store the next suggestions, so that they hold while a person works through them."""
    if not (rows := suggest(results)):
        raise CupdiscError("no photo is left that is ok and has no verdict")
    _store(results, rows)


def current_round(results: ResultFolder) -> list[Row]:
    """The stored suggestions, with others in place of any that were rejected. At first, none."""
    with results.locked():
        begun = [results.rows[row_id] for row_id in results.suggested if row_id in results.rows]
    kept = [row for row in begun if row.review.verdict != "rejected"]
    if len(kept) < len(begun):
        _store(results, kept := [*kept, *suggest(results, len(begun) - len(kept), besides=kept)])
    return kept


def _store(results: ResultFolder, rows: Sequence[Row]) -> None:
    with results.locked():
        results.add(Suggested(tuple(row.id for row in rows)))
