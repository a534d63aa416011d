"""One file that shows what adapting has bought, and photos' outlines before and after."""

import base64
import math
from collections.abc import Mapping
from pathlib import Path

import jinja2
import numpy as np

from cupdisc.analysis.drawing import encode
from cupdisc.core.atomic import atomic_write
from cupdisc.core.outlines import CUP_COLOUR, DISC_COLOUR
from cupdisc.core.paths import printable
from cupdisc.inference.pipeline import DiscCrop
from cupdisc.training.adaptation.survey import View

_TEMPLATE = Path(__file__).parent / "templates" / "adaptation.html"
_MOST_SHOWN = 100


def write_comparison(
    file: Path, before: Mapping[str, View], after: Mapping[str, View], text: str, plots: Mapping[str, str]
) -> None:
    def change(name: str) -> float:
        if name not in after:
            return math.inf
        return np.abs(np.subtract(after[name].areas, before[name].areas)).sum() / before[name].areas[0]

    shown = sorted(before, key=change, reverse=True)[:_MOST_SHOWN]
    pairs = [
        (name, *_picture(before[name].crop.stored or before[name].crop), before[name], after.get(name))
        for name in shown
    ]
    template = jinja2.Template(_TEMPLATE.read_text(encoding="utf-8"), autoescape=True, trim_blocks=True)
    page = template.render(
        pairs=pairs,
        count=len(before),
        summary=text,
        plots=plots,
        disc_colour=DISC_COLOUR,
        cup_colour=CUP_COLOUR,
    )
    atomic_write(file, printable(page).encode())


def _picture(crop: DiscCrop) -> tuple[str, str]:
    """Its data URL, and its box on the photo."""
    url, window = (
        "data:image/jpeg;base64," + base64.b64encode(encode(crop.pixels, "JPEG")).decode(),
        crop.window,
    )
    return url, f"{window.x - window.side / 2} {window.y - window.side / 2} {window.side} {window.side}"
