"""A model folder, run through its ONNX exports."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cupdisc.core.acquisition import UNSTATED, Acquisition, Eye
from cupdisc.core.paths import PathLike
from cupdisc.inference.locator import Locator
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.inference.pipeline import DiscModel, crop_disc, outline_disc
from cupdisc.inference.runtime import Network, OnnxNetwork
from cupdisc.inference.segmentation import Segmentation
from cupdisc.inference.settings import SETTINGS_FILE, Settings
from cupdisc.io.photo import Photo, PhotoSource


class Model:
    """Threads may share one. `settings` take the place of the folder's own."""

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        self.files = sorted(folder.glob("models/*.onnx"))
        self.settings = settings or Settings.read(folder)
        self.locator = Locator.of_bundle(folder)
        self.disc_model = DiscModel.of_bundle(folder)
        self.network: Network = OnnxNetwork(folder / "models" / "model.onnx")

    def segment(self, photo: PhotoSource, acquisition: Acquisition = UNSTATED) -> Segmentation:
        crop = crop_disc(Photo(photo), self.locator, self.settings, self.disc_model)
        return replace(outline_disc(crop, self.network(crop.pixels), self.settings), acquisition=acquisition)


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
        photo: an image file, or an RGB array of shape (height, width, 3).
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
