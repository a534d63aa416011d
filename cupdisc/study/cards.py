"""What the page shows of the rows. The report holds the same as the review server sends."""

from collections.abc import Sequence
from typing import Any

from msgspec import Raw

from cupdisc.io.folders import EVALUATION
from cupdisc.io.subject import patient_key
from cupdisc.study.drawings import MEASUREMENTS
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row

_DOUBT = {"ok": 0, "failed": 100_000, "review": 200_000}
_NOT_ON_CARDS = frozenset({"file", "status", "reason", "verdict", "review_note", "mask", "nifti_mask"})


def index_entry(row: Row) -> tuple[object, ...]:
    """What the page needs of every row, to count, search and order them. `photos.js` names these."""
    status, reason = row.status_and_reason()
    review, result, drawing = row.review, row.result, row.measured_drawing
    # It depends only on the model, so that the queue's order holds while a person works through it.
    margin = (result.drawing.vcdr_margin or 0) if result.drawing else 0
    doubt = _DOUBT[result.status] + int(10_000 * margin)
    return (
        row.id,
        row.source.file,
        status,
        reason,
        review.verdict,
        review.note,
        drawing and drawing.vcdr,
        doubt,
        *([patient_key(patient)] if (patient := row.patient) else ()),
    )


def card(row: Row) -> dict[str, Any]:
    """The rest, for the rows that are in view."""
    drawing = row.whole(row.drawing)
    polygons: Raw | None = drawing.polygons if drawing else None
    return {"id": row.id, "values": values_of(row), "square": row.files.preview, "polygons": polygons}


def values_of(row: Row) -> dict[str, Any]:
    values = row.values() | (row.result.extras or {})
    return {name: value for name, value in values.items() if name not in _NOT_ON_CARDS}


def study_data(results: ResultFolder, rows: Sequence[Row]) -> dict[str, Any]:
    """What the page starts from."""
    file = results.folder / EVALUATION
    in_millimetres = any(row.pixel_size for row in rows)
    measures = [name for name in MEASUREMENTS if in_millimetres or not name.endswith(("_mm", "_mm2"))]
    measures = ["quality", *measures]
    measures += sorted({name for row in rows for name in row.result.extras or ()} - {"truth"})
    return {
        "rows": list(map(index_entry, rows)),
        "measures": measures,
        "evaluation": Raw(file.read_bytes()) if file.is_file() else None,
    }
