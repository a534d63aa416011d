"""Loading the part of a photo and its label that training draws views from. These are what is cached."""

from dataclasses import dataclass

import numpy as np
from monai.transforms import Transform

from cupdisc.core import geometry
from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import Window
from cupdisc.core.outlines import CUP, RIM, Outlines
from cupdisc.inference.locator import Locator
from cupdisc.inference.settings import Settings
from cupdisc.io.labels import read_label
from cupdisc.io.photo import Photo
from custom_networks.transforms.sample import Sample


@dataclass(frozen=True)
class Patch:
    """Part of a photo, perhaps reduced, that is cropped with windows on the photo's own grid."""

    pixels: np.ndarray
    left: float
    top: float
    step: float

    @classmethod
    def of(cls, window: Window, pixels: np.ndarray, on_pixels: Window) -> "Patch":
        step = window.side / on_pixels.side
        # A copy, since a view would keep the whole photo in the cache.
        return cls(pixels.copy(), window.x - on_pixels.x * step, window.y - on_pixels.y * step, step)

    def crop(self, window: Window, size: int) -> np.ndarray:
        return geometry.crop(self.pixels, window.on_grid(left=self.left, top=self.top, step=self.step), size)


class LoadDiscPatchd(Transform):
    """The surroundings of the disc, which is placed by the locator if one is given, and else by the label.

    Replaces the files in `image` and `truth` with patches in `image` and `label`, and adds the window `disc`.

    Args:
        context: side of the patch over that of the crop, which leaves room to shift, scale and turn.
        checker: without a `locator`, one that only refuses a label that misses the disc.
    """

    def __init__(
        self,
        *,
        settings: Settings,
        context: float,
        locator: Locator | None = None,
        checker: Locator | None = None,
    ) -> None:
        self.checker = locator or checker
        self.context = context
        self.settings = settings
        self.locator = locator

    def __call__(self, data: Sample) -> Sample:
        photo = Photo(data["image"])
        label = read_label(data["truth"], photo.shape) if "truth" in data else None
        disc = self._place(photo, label)
        context = disc.widened(self.settings.crop_scale * self.context)
        return {
            "disc": disc,
            "no_cup": data.get("no_cup", False),
            **_patches(photo, label, context, round(self.settings.crop_size * self.context)),
        }

    def _place(self, photo: Photo, label: np.ndarray | None) -> Window:
        if label is None:
            assert self.locator, "an unlabelled photo needs a locator"
            return self.locator(photo).disc
        outlined = _true_disc(label)
        detection = self.checker.best_detection(photo) if self.checker else None
        if self.checker and detection and self.checker.contradicts(photo, detection, outlined):
            raise PhotoError(
                "its mask does not lie on its disc, as when a mask is turned, or another photo's"
            )
        # A label is too precious to lose to a locator that misses its disc.
        return (
            detection.disc
            if self.locator and detection and detection.disc.agrees_with(outlined)
            else outlined
        )


class LoadWholePatchd(Transform):
    """As `LoadDiscPatchd`, for a whole labelled photo at about `size` pixels. Adds the window `whole`."""

    def __init__(self, *, size: int) -> None:
        self.size = size

    def __call__(self, data: Sample) -> Sample:
        photo = Photo(data["image"])
        label = read_label(data["truth"], photo.shape)
        whole = Window.around(photo.shape)
        return {"disc": _true_disc(label), "whole": whole, **_patches(photo, label, whole, self.size)}


def _true_disc(label: np.ndarray) -> Window:
    outlines = Outlines.of_mask(label)
    return geometry.ellipse_window(outlines.disc).on_grid(left=-outlines.left, top=-outlines.top)


def _patches(photo: Photo, label: np.ndarray | None, window: Window, size: int) -> dict[str, Patch]:
    patches = {"image": Patch.of(window, *photo.surround(window, size))}
    if label is not None:
        channels = np.dstack([label >= RIM, label == CUP]) * np.uint8(255)
        patches["label"] = Patch.of(window, *geometry.surround(channels, window, size))
    return patches
