"""The report: a page that opens from disk and shows each disc with its outlines and numbers."""

import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import cv2
import jinja2
import numpy as np

from cupdisc.analysis.drawing import encode, outlines_on_crop
from cupdisc.core.atomic import atomic_write
from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR, Outlines
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.folders import PREVIEWS, REPORT
from cupdisc.study.results import MEASUREMENTS, ResultFolder, status_summary

_TEMPLATES = Path(__file__).parent / "templates"
_VIEW_BOX = 1000
_COLUMNS = ["file", "status", "reason", *MEASUREMENTS]


def save_card(results: ResultFolder, name: str, outcome: Outcome) -> dict[str, Any]:
    """Write a photo's preview, and return what the page shows besides its row. Threads may share the folder.

    A failed photo has no preview: it may be a document, with a patient's name on it.
    """
    preview = results.file_for(name, PREVIEWS, ".jpg")
    if not isinstance(outcome, Segmentation):
        (results.folder / preview).unlink(missing_ok=True)
        return {}
    atomic_write(results.folder / preview, encode(outcome.crop, "JPEG"))
    return {"preview": preview, "outlines": svg_outlines(outcome)}


def write_report(
    results: ResultFolder, template: Path = _TEMPLATES / "report.html", **values: object
) -> None:
    def cards() -> Iterator[list[object]]:
        for entry in results.entries():
            card = entry["card"]
            card |= {"preview": quote(os.fsencode(card["preview"]))} if "preview" in card else {}
            yield [card, *(json_value(entry["row"].get(column)) for column in _COLUMNS)]

    summary = status_summary(entry["row"]["status"] for entry in results.entries())
    write_page(results.folder / REPORT, template, columns=_COLUMNS, cards=cards(), summary=summary, **values)


def json_value(value: object) -> object:
    """A value as the page's JSON holds it."""
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, 4)
    return value


def write_page(file: Path, template: Path, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([template.parent, _TEMPLATES]), autoescape=True, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    parts = environment.get_template(template.name).generate(
        view_box=_VIEW_BOX, disc_colour=DISC_COLOUR, cup_colour=CUP_COLOUR, **values
    )
    atomic_write(file, (part.encode(errors="backslashreplace") for part in parts))


def svg_outlines(result: Segmentation, others: Outlines | None = None) -> tuple[str, str]:
    """A result's disc and cup, or `others` of the same photo, as the points of SVG polygons on its crop."""
    disc, cup = map(_svg_points, outlines_on_crop(others or result.outlines, result.window, _VIEW_BOX))
    return disc, cup


def _svg_points(ring: np.ndarray) -> str:
    if not len(ring):
        return ""
    corners = cv2.approxPolyDP(ring.astype(np.float32), 1, closed=True)
    return " ".join(map(str, corners.round().astype(int).ravel()))
