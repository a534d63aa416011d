"""The report: a page that opens from disk and shows each disc with its outlines and numbers."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import cv2
import jinja2
import numpy as np

from cupdisc.files import PREVIEWS, REPORT
from cupdisc.picture import CUP_COLOUR, DISC_COLOUR, encode, outlines_on_crop
from cupdisc.results import ResultFolder, describe
from cupdisc.segmentation import Outcome, Segmentation
from cupdisc.tables import Row

_VIEW_BOX = 1000


@dataclass(frozen=True)
class Card:
    """One photo on the page. The outlines are SVG points, and are empty for a failed photo."""

    row: Row
    preview_url: str = ""
    disc: str = ""
    cup: str = ""


def save_card(results: ResultFolder, name: str, outcome: Outcome) -> Card:
    """Write a photo's mask and preview. Threads may call this at the same time."""
    row = results.save(name, outcome)
    preview = results.file_for(name, PREVIEWS, ".jpg")
    file = results.folder / preview
    if not isinstance(outcome, Segmentation):
        file.unlink(missing_ok=True)
        return Card(row)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(encode(outcome.crop, "JPEG"))
    return Card(row, quote(os.fsencode(preview)), *svg_outlines(outcome))


def write_report(results: ResultFolder, cards: Sequence[Card]) -> None:
    summary = describe(card.row["status"] for card in cards)
    write_page(results.folder / REPORT, "report.html", cards=cards, summary=summary)


def write_page(file: Path, template: str, **values: object) -> None:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("cupdisc"), autoescape=True, trim_blocks=True
    )
    page = environment.get_template(template).stream(
        view_box=_VIEW_BOX, disc_colour=DISC_COLOUR, cup_colour=CUP_COLOUR, **values
    )
    page.dump(str(file), encoding="utf-8", errors="backslashreplace")


def svg_outlines(result: Segmentation) -> tuple[str, str]:
    """The disc's and the cup's outline on the crop, as the points of SVG polygons."""
    disc, cup = map(_svg_points, outlines_on_crop(result.outlines, result.window, _VIEW_BOX))
    return disc, cup


def _svg_points(ring: np.ndarray) -> str:
    if not len(ring):
        return ""
    corners = cv2.approxPolyDP(ring.astype(np.float32), 1, closed=True)
    return " ".join(map(str, corners.round().astype(int).ravel()))
