"""The camera's photos, as the models before and after adapting outline them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cupdisc.analysis.drawing import polygons
from cupdisc.core.errors import PhotoError
from cupdisc.core.threads import map_in_threads
from cupdisc.inference.model import Model
from cupdisc.inference.pipeline import DiscCrop


@dataclass(frozen=True)
class View:
    """What is kept of a result. The outlines are SVG points."""

    crop: DiscCrop
    disc: str
    cup: str
    vcdr: float
    areas: tuple[int, int]
    is_ok: bool
    low_confidence: bool


def survey(model: Model, photos: Mapping[str, Path | View], on_photo: Callable[[], None]) -> dict[str, View]:
    """A view of each photo that does not fail. An earlier view saves reading it again."""

    def view_of(photo: Path | View) -> View | None:
        try:
            found = model.outline(crop := photo.crop if isinstance(photo, View) else model.crop(photo))
        except PhotoError:
            return None
        (disc, cup), areas = polygons(found.outlines), (found.extents[0].area, found.extents[1].area)
        return View(crop, disc, cup, found.vcdr, areas, not found.reason, found.low_confidence)

    views = {}
    for name, view in zip(photos, map_in_threads(view_of, photos.values()), strict=True):
        on_photo()
        if view:
            views[name] = view
    return views


def gradable(views: Mapping[str, View]) -> list[str]:
    """The names of those that are ok or, without any such, of all."""
    return [name for name, view in views.items() if view.is_ok] or list(views)


def vcdr_of(views: Mapping[str, View], names: list[str]) -> np.ndarray:
    return np.array([views[name].vcdr for name in names if name in views])
