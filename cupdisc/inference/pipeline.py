"""The steps on either side of the network, which the command line and the bundles share."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cupdisc.analysis.laterality import position_in_field
from cupdisc.analysis.offsets import apply_offsets, scale_region
from cupdisc.analysis.postprocessing import cup_from_logits, outlines_from_logits
from cupdisc.analysis.uncertainty import UncertaintyBand
from cupdisc.core.detection import Detection
from cupdisc.core.geometry import Window
from cupdisc.core.paths import PathLike
from cupdisc.inference.runtime import Network, OnnxNetwork
from cupdisc.inference.segmentation import PhotoContext, Segmentation
from cupdisc.inference.settings import Settings
from cupdisc.io.photo import Photo


@dataclass(frozen=True)
class DiscCrop:
    """The network's input, and where it lies on the photo.

    Attributes:
        outlined: the disc model's result, where the network outlines only the cup.
        stored: the same view on the file's own grid, where that is not upright.
    """

    pixels: np.ndarray
    window: Window
    photo_shape: tuple[int, int]
    context: PhotoContext
    outlined: Segmentation | None = None
    stored: "DiscCrop | None" = None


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
        return cls(OnnxNetwork(Path(bundle_root, "models", "disc.onnx")), settings.of_disc_model())

    def __call__(self, photo: Photo, detection: Detection) -> Segmentation:
        crop = _crop_around(photo, detection, self.settings)
        return outline_disc(crop, self.network(crop.pixels), self.settings)


def crop_disc(
    photo: Photo,
    locate: Callable[[Photo], Detection],
    settings: Settings,
    disc_model: DiscModel | None = None,
) -> DiscCrop:
    """`locate` gets the upright photo."""
    detection = locate(upright := photo.upright())
    crop = _crop_around(upright, detection, settings)
    crop = replace(crop, context=replace(crop.context, header=photo.header))
    if disc_model:
        crop = replace(crop, outlined=replace(disc_model(upright, detection), context=crop.context))
    if upright is photo:
        return crop
    x, y = photo.header.frame.stored_point(crop.window.x, crop.window.y, photo.shape)
    window = Window(x, y, crop.window.side)
    return replace(
        crop, stored=DiscCrop(photo.crop(window, settings.crop_size), window, photo.shape, crop.context)
    )


def outline_disc(crop: DiscCrop, logits: np.ndarray, settings: Settings) -> Segmentation:
    upright = _outline_upright(crop, logits, settings)
    if not (stored := crop.stored):
        return upright
    outlines = crop.context.header.frame.stored(upright.outlines, stored.photo_shape)
    return replace(upright, outlines=outlines, crop=stored.pixels, window=stored.window, upright=upright)


def _outline_upright(crop: DiscCrop, logits: np.ndarray, settings: Settings) -> Segmentation:
    def band(channel: np.ndarray) -> UncertaintyBand:
        return UncertaintyBand.of(channel, settings.threshold, settings.crop_size / settings.crop_scale)

    if crop.outlined:
        [cup_logits] = logits
        outlines = cup_from_logits(cup_logits, crop.window, crop.outlined.outlines, settings.threshold)
        result = replace(crop.outlined, outlines=outlines, cup_band=band(cup_logits), settings=settings)
    else:
        logits = apply_offsets(logits, (settings.disc_offset, settings.cup_offset), settings.threshold)
        outlines = outlines_from_logits(logits, crop.window, crop.photo_shape, settings.threshold)
        disc_band, cup_band = map(band, logits)
        result = Segmentation(outlines, crop.pixels, crop.window, crop.context, disc_band, cup_band, settings)
    if (factor := settings.cup_curve.factor(result.vcdr)) == 1:
        return result
    scaled = scale_region(logits[-1], factor, settings.threshold)
    return replace(result, outlines=cup_from_logits(scaled, crop.window, outlines, settings.threshold))


def _crop_around(photo: Photo, detection: Detection, settings: Settings) -> DiscCrop:
    window = detection.disc.widened(settings.crop_scale)
    context = PhotoContext(detection, position_in_field(photo, detection.disc), photo.header)
    return DiscCrop(photo.crop(window, settings.crop_size), window, photo.shape, context)
