"""A model folder, run through its ONNX exports."""

import copy
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path

from cupdisc.analysis.measurements import Extent
from cupdisc.core.acquisition import UNSTATED, Acquisition, Eye
from cupdisc.core.detection import Detection
from cupdisc.core.geometry import Window
from cupdisc.core.paths import PathLike
from cupdisc.inference.locator import Locator
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model, model_name
from cupdisc.inference.pipeline import DiscCrop, DiscModel, crop_disc, outline_disc
from cupdisc.inference.runtime import Network, OnnxNetwork
from cupdisc.inference.segmentation import Segmentation
from cupdisc.inference.settings import SETTINGS_FILE, Settings
from cupdisc.io.photo import Photo, PhotoSource


class Model:
    """Threads may share one. `settings` take the place of the folder's own."""

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        self.folder = folder
        self.files = sorted(folder.glob("models/*.onnx"))
        self.settings = settings or Settings.read(folder)
        self.locator = Locator.of_bundle(folder)
        self.disc_model = DiscModel.of_bundle(folder)
        self.network: Network = OnnxNetwork(folder / "models" / "model.onnx")

    @cached_property
    def name(self) -> str:
        return model_name(self.folder, self.settings)

    def with_settings(self, settings: Settings) -> "Model":
        """One that shares these networks."""
        other = copy.copy(self)
        other.settings = settings
        vars(other).pop("name", None)
        return other

    def segment(self, source: PhotoSource, acquisition: Acquisition = UNSTATED) -> Segmentation:
        return replace(self.outline(self.crop(source)), acquisition=acquisition)

    def segment_at(self, photo: Photo, x: float, y: float) -> Segmentation:
        """Outline the disc that a person has pointed at."""

        def outline(locate: Callable[[Photo], Detection]) -> Segmentation:
            return self.outline(crop_disc(photo, locate, self.settings, self.disc_model))

        point = photo.header.frame.upright_point(x, y, photo.shape)
        first = outline(lambda upright: self.locator.near(upright, *point))
        # The crop may have been a guess, so the outline places a better one.
        disc, _ = Extent.both((first.upright or first).outlines)
        better = Detection(Window(disc.x, disc.y, max(disc.width, disc.height)), 1.0)
        return outline(lambda upright: self.locator.with_surroundings(upright, better))

    def crop(self, source: PhotoSource) -> DiscCrop:
        """The first half of `segment`, which holds for all models that are adapted from this one."""
        return crop_disc(Photo(source), self.locator, self.settings, self.disc_model)

    def outline(self, crop: DiscCrop) -> Segmentation:
        return outline_disc(crop, self.network(crop.pixels), self.settings)


def load_model(name_or_dir: PathLike) -> Model:
    """A model, kept in memory until its files change."""
    folder = find_model(name_or_dir)
    files = [*folder.glob("models/*.onnx"), *folder.glob(SETTINGS_FILE.as_posix())]
    return _load_version(folder, frozenset(file.stat().st_mtime_ns for file in files))


@lru_cache(maxsize=4)
def _load_version(folder: Path, modified: frozenset[int]) -> Model:
    return Model(folder)


def segment(
    photo: PhotoSource,
    *,
    model: PathLike = DEFAULT_MODEL,
    eye: Eye | None = None,
    pixel_size: float | None = None,
) -> Segmentation:
    """Outline the optic disc and cup in one photo.

    Args:
        photo: an image file, a `PIL.Image`, or an RGB array or tensor with its channels first or last.
        model: a shipped model's name, or a model folder.
        eye: "right" or "left"; by default from a DICOM file, or else from the picture.
        pixel_size: in millimetres on the retina; by default from a DICOM or NIfTI file.

    Raises:
        PhotoError: the photo cannot be read, or shows no disc.
        CupdiscError: an argument is not valid.

    Example:
        >>> result = cupdisc.segment("eye.jpg")
        >>> result.vcdr, result.mask.shape
    """
    return load_model(model).segment(photo, Acquisition(eye, pixel_size))
