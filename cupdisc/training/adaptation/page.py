"""One file that shows photos' outlines before and after adapting."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import jinja2
import numpy as np

from cupdisc.analysis.drawing import encode, polygons
from cupdisc.core.atomic import atomic_write
from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR
from cupdisc.core.paths import printable
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome, Segmentation

_TEMPLATE = Path(__file__).parent / "templates" / "adaptation.html"
_MOST_SHOWN = 100


@dataclass(frozen=True)
class View:
    """What the page needs of a result. The outlines are SVG points."""

    picture_url: str
    view_box: str
    disc: str
    cup: str
    vcdr: float
    areas: tuple[int, int]
    low_confidence: bool


def view_photos(model: Model, photos: Mapping[str, Path]) -> dict[str, View]:
    """A view of each photo that does not fail."""

    def view(name: str, outcome: Outcome) -> View | None:
        if not isinstance(outcome, Segmentation):
            return None
        url = "data:image/jpeg;base64," + base64.b64encode(encode(outcome.crop, "JPEG")).decode()
        areas = (int(outcome.outlines.disc.sum()), int(outcome.outlines.cup.sum()))
        window, (disc, cup) = outcome.window, polygons(outcome.outlines)
        view_box = f"{window.x - window.side / 2} {window.y - window.side / 2} {window.side} {window.side}"
        return View(url, view_box, disc, cup, outcome.vcdr, areas, outcome.low_confidence)

    views = zip(photos, segment_all(model, photos, view), strict=True)
    return {name: view for name, view in views if view}


def describe_change(before: Mapping[str, View], after: Mapping[str, View]) -> str:
    both = [name for name in before if name in after]
    old, new = (np.mean([views[name].vcdr for name in both]) for views in (before, after))
    return f"The photos' mean vCDR went from {old:.3f} to {new:.3f}."


def write_comparison(file: Path, before: Mapping[str, View], after: Mapping[str, View], summary: str) -> None:
    def change(name: str) -> float:
        if name not in after:
            return math.inf
        return np.abs(np.subtract(after[name].areas, before[name].areas)).sum() / before[name].areas[0]

    shown = sorted(before, key=change, reverse=True)[:_MOST_SHOWN]
    pairs = [(name, before[name], after.get(name)) for name in shown]
    template = jinja2.Template(_TEMPLATE.read_text(encoding="utf-8"), autoescape=True, trim_blocks=True)
    page = template.render(
        pairs=pairs, count=len(before), summary=summary, disc_colour=DISC_COLOUR, cup_colour=CUP_COLOUR
    )
    atomic_write(file, printable(page).encode())
