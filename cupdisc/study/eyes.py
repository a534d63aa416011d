"""The rows of `eyes.csv`: one for each eye and visit."""

from collections.abc import Sequence
from statistics import median
from typing import Any

from cupdisc.study.change import CHANGE_COLUMNS, Noise, change_at
from cupdisc.study.drawings import MEASUREMENTS
from cupdisc.study.row import SUBJECT_COLUMNS
from cupdisc.study.visits import Visit

_OF_ONE_PHOTO = ("_x_px", "_y_px", "_low", "_high", "eye", "narrowest_rim_clock_hour")
_MEASURED = [name for name in MEASUREMENTS if name != "vcdr" and not name.endswith(_OF_ONE_PHOTO)]


def eye_columns(fields: Sequence[str]) -> list[str]:
    """`fields` are those of `Subject` that the study has."""
    return [
        *("patient", "eye", "date", "photos", "photos_used", "vcdr", "vcdr_range", "outlined_by", "model"),
        *(CHANGE_COLUMNS if "date" in fields else ()),
        *("note", *_MEASURED),
        *(SUBJECT_COLUMNS["axial_length"] if "axial_length" in fields else ()),
        "files",
    ]


def eye_row(visit: Visit, patients_visits: Sequence[Visit], noise: Noise) -> dict[str, Any]:
    cells: dict[str, Any] = {"patient": visit.patient, "eye": visit.eye, "date": visit.date}
    cells |= {"photos": len(visit.rows), "photos_used": len(visit.used)}
    if not visit.used:
        return cells | {"note": "no photo is ok" if visit.eye else "the side of these photos is not known"}
    photos = [row.measurements() | {"axial_length_mm": row.subject.axial_length} for row in visit.used]
    if len(photos) > 1:
        names = {name for photo in photos for name in photo} - {"eye"}
        photos = [
            {
                name: _middle([photo[name] for photo in photos if photo.get(name) is not None])
                for name in names
            }
        ]
        cells["vcdr_range"] = max(visit.ratios) - min(visit.ratios)
    cells["files"] = "; ".join(row.source.file for row in visit.used)
    return photos[0] | cells | visit.author_cells() | change_at(visit, patients_visits, noise)


def _middle(values: Sequence[Any]) -> Any:
    """A rule's verdict stands only where no photo says otherwise."""
    if not values or isinstance(values[0], bool):
        return values[0] if len(set(values)) == 1 else None
    return median(values)
