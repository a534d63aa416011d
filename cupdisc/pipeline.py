"""The steps on either side of the network, which the command line and the bundles share."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cupdisc.anatomy import place_in_field
from cupdisc.files import PathLike
from cupdisc.geometry import Window
from cupdisc.locator import Locator, Sighting
from cupdisc.offsets import apply_offsets
from cupdisc.outlines import trace, trace_cup
from cupdisc.photo import Photo
from cupdisc.runtime import Network, OnnxNetwork
from cupdisc.segmentation import Circumstances, Segmentation
from cupdisc.settings import Settings
from cupdisc.uncertainty import Spread


@dataclass(frozen=True)
class DiscCrop:
    """The network's input, and where it lies on the photo.

    Attributes:
        outlined: the disc model's result, where the network outlines only the cup.
    """

    pixels: np.ndarray
    window: Window
    photo_shape: tuple[int, int]
    circumstances: Circumstances
    outlined: Segmentation | None = None


@dataclass(frozen=True)
class DiscModel:
    """The helper that outlines the disc, on a crop of its own, for a network that outlines only the cup."""

    network: Network
    settings: Settings

    @classmethod
    def of_bundle(cls, bundle_root: PathLike) -> "DiscModel | None":
        settings = Settings.read(bundle_root)
        if settings.disc_model is None:
            return None
        return cls(
            OnnxNetwork(Path(bundle_root, "models", "disc.onnx")), settings.updated(settings.disc_model)
        )

    def __call__(self, photo: Photo, sighting: Sighting) -> Segmentation:
        crop = _crop_around(photo, sighting, self.settings)
        return outline_disc(crop, self.network(crop.pixels), self.settings)


def crop_disc(
    photo: Photo, locator: Locator, settings: Settings, disc_model: DiscModel | None = None
) -> DiscCrop:
    sighting = locator(photo)
    outlined = disc_model(photo, sighting) if disc_model else None
    return replace(_crop_around(photo, sighting, settings), outlined=outlined)


def outline_disc(crop: DiscCrop, logits: np.ndarray, settings: Settings) -> Segmentation:
    def spread(channel: np.ndarray) -> Spread:
        return Spread.of(channel, settings.threshold, settings.crop_size / settings.crop_scale)

    if crop.outlined:
        [cup_logits] = logits
        outlines = trace_cup(cup_logits, crop.window, crop.outlined.outlines, settings.threshold)
        return replace(crop.outlined, outlines=outlines, cup_spread=spread(cup_logits))
    logits = apply_offsets(logits, (settings.disc_offset, settings.cup_offset), settings.threshold)
    outlines = trace(logits, crop.window, crop.photo_shape, settings.threshold)
    disc_spread, cup_spread = map(spread, logits)
    return Segmentation(outlines, crop.pixels, crop.window, crop.circumstances, disc_spread, cup_spread)


def _crop_around(photo: Photo, sighting: Sighting, settings: Settings) -> DiscCrop:
    window = sighting.disc.widened(settings.crop_scale)
    circumstances = Circumstances(sighting, place_in_field(photo, sighting.disc), photo.header)
    return DiscCrop(photo.crop(window, settings.crop_size), window, photo.shape, circumstances)
