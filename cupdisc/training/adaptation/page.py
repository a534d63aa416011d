"""One file that shows photos' outlines before and after adapting."""

import base64
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cupdisc.analysis.drawing import encode
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.study.report import svg_outlines, write_page

_TEMPLATE = Path(__file__).parent / "templates" / "adaptation.html"
_MOST_SHOWN = 100


@dataclass(frozen=True)
class View:
    """What the page needs of a result. The outlines are SVG points."""

    picture_url: str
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
        return View(url, *svg_outlines(outcome), outcome.vcdr, areas, outcome.low_confidence)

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
    write_page(file, _TEMPLATE, pairs=pairs, count=len(before), summary=summary)
