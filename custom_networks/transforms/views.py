"""Drawing a network's input from cached patches: shift, scale and rotation in one resampling."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from monai.transforms import RandomizableTransform, Transform

from cupdisc.core.geometry import Window
from cupdisc.inference.locator import CLOSE_UP_SCALE
from cupdisc.inference.settings import Settings
from custom_networks.transforms.patches import Patch
from custom_networks.transforms.sample import Sample, picture_keys

_KINDS = {"whole": 0.25, "wide": 0.11, "narrow": 0.08, "tight": 0.08, "close": 0.29, "away": 0.19}


def _view(data: Sample, window: Window, size: int) -> Sample:
    return {key: data[key].crop(window, size) for key in picture_keys(data)}


class WholeViewd(Transform):
    """The whole picture, as the locator first sees it."""

    def __init__(self, *, size: int) -> None:
        self.size = size

    def __call__(self, data: Sample) -> Sample:
        return _view(data, data["whole"], self.size)


class _RandViewd(RandomizableTransform):
    def __init__(self, *, size: int, degrees: float) -> None:
        super().__init__()
        self.size = size
        self.degrees = degrees

    def jitter(self, window: Window, *, scales: Sequence[float], shift: float) -> Window:
        """Scale a window, turn it, and move it by up to `shift` of its side before scaling."""
        dx, dy = self.R.uniform(-shift, shift, 2) * window.side
        scale = math.exp(self.R.uniform(*np.log(scales)))
        angle = math.radians(self.R.uniform(-self.degrees, self.degrees))
        return Window(window.x + dx, window.y + dy, window.side * scale, angle)

    def disc_in_view(self, disc: Window, window: Window) -> tuple[float, float, float]:
        """The disc's x, y and diameter in a window's crop."""
        x, y = window.crop_indices(np.array([disc.x, disc.y]), self.size)
        return x, y, disc.side / window.side * self.size

    def cut_view(self, data: Sample, window: Window, *, prob: float) -> Sample:
        """A view that may be black outside a rectangle around the disc, as if the picture ended there.

        Tight crops run off their picture. Doing it to all photos keeps padding from giving a camera away.
        """
        view = _view(data, window, self.size)
        if self.R.rand() < prob:
            x, y, diameter = self.disc_in_view(data["disc"], window)
            reach = self.R.uniform(0.54, 0.95) * self.R.uniform(1, 1.15, 4) * diameter
            left, right, top, bottom = np.maximum((x, x, y, y) + reach * (-1, 1, -1, 1), 0).astype(int)
            image = view["image"]
            image[:top] = image[bottom:] = image[:, :left] = image[:, right:] = 0
        return view


class RandDiscViewd(_RandViewd):
    """The disc's crop, misplaced by more than the locator would misplace it.

    Args:
        scales: least and most factor on the crop's side.
        scale_prob: chance that the side changes at all.
        shift: most movement along each axis, as a share of the side.
        degrees: most rotation either way.
        cut_prob: chance that the picture seems to end just outside the disc.
    """

    def __init__(
        self,
        *,
        settings: Settings,
        scales: Sequence[float],
        shift: float,
        degrees: float,
        cut_prob: float,
        scale_prob: float = 1.0,
    ) -> None:
        super().__init__(size=settings.crop_size, degrees=degrees)
        self.crop_scale = settings.crop_scale
        self.scales = scales
        self.scale_prob = scale_prob
        self.shift = shift
        self.cut_prob = cut_prob

    def __call__(self, data: Sample) -> Sample:
        scales = self.scales if self.R.rand() < self.scale_prob else (1, 1)
        window = self.jitter(data["disc"].widened(self.crop_scale), scales=scales, shift=self.shift)
        return self.cut_view(data, window, prob=self.cut_prob) | {"no_cup": data.get("no_cup", False)}


class RandTurnedViewd(RandomizableTransform):
    """The disc's crop, turned by one of a few fixed angles, in `degrees`."""

    def __init__(self, *, settings: Settings, degrees: Sequence[float]) -> None:
        super().__init__()
        self.settings = settings
        self.degrees = degrees

    def __call__(self, data: Sample) -> Sample:
        window = data["disc"].widened(self.settings.crop_scale)
        turned = replace(window, angle=math.radians(self.R.choice(self.degrees)))
        return _view(data, turned, self.settings.crop_size)


class RandLocatorViewd(_RandViewd):
    """One of the views that the locator meets, with the disc as the only channel of the label.

    They are whole photos, wide and narrow fields, tight crops, and close-ups of the disc or of another place.
    """

    def __call__(self, data: Sample) -> Sample:
        disc, whole = data["disc"], data["whole"]
        kind = self.R.choice(list(_KINDS), p=list(_KINDS.values()))
        if kind == "wide" and whole.side < 5 * disc.side:  # a crop holds too little retina
            kind = "close"
        if kind == "whole":
            window = self.jitter(whole, scales=(0.8, 1.2 if self.R.rand() < 0.6 else 2.3), shift=0.08)
        elif kind == "wide":
            window = self.jitter(disc, scales=(12, 32), shift=4)
        elif kind == "narrow":
            window = self.jitter(disc, scales=(3, 6), shift=1.2)
        elif kind == "tight":
            window = self.jitter(disc, scales=(1.02, 1.9), shift=0.08)
        elif kind == "close":
            window = self.jitter(disc.widened(CLOSE_UP_SCALE), scales=(0.65, 1.5), shift=0.12)
        else:
            place = self._place_elsewhere(data["image"], data["label"], whole)
            window = self.jitter(place, scales=(0.08, 0.9), shift=0)
        view = self.cut_view(data, window, prob=0.3 if kind in ("tight", "close") else 0)
        if kind not in ("tight", "wide") and self.R.rand() < 0.12:
            self._end_near_disc(view, *self.disc_in_view(disc, window))
        return {**view, "label": view["label"][..., :1]}

    def _end_near_disc(self, view: Sample, x: float, y: float, diameter: float) -> None:
        """End the picture at a line beside the disc, through it, or short of it."""
        angle = self.R.normal(0, 0.5) + math.pi * (x < self.size / 2)
        rows, columns = np.ogrid[: self.size, : self.size]
        along = (columns - x) * math.cos(angle) + (rows - y) * math.sin(angle)
        offset = self.R.uniform(-0.1, 0.7) if self.R.rand() < 0.7 else self.R.uniform(-1, -0.6)
        for picture in view.values():
            picture[along > offset * diameter] = 0

    def _place_elsewhere(self, image: Patch, label: Patch, whole: Window, size: int = 32) -> Window:
        """Often a bright one."""
        brightness = image.crop(whole, size).sum(axis=2) + 1.0
        weights = brightness ** self.R.choice([1, 4]) * (label.crop(whole, size)[..., 0] == 0) + 1
        row, column = divmod(self.R.choice(size * size, p=weights.ravel() / weights.sum()), size)
        return whole.from_crop(Window(column + 0.5, row + 0.5, size), size)
