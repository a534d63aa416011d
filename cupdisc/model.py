"""A model folder, run through its ONNX exports."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from cupdisc.errors import CupdiscError
from cupdisc.files import PathLike
from cupdisc.formats.decoded import Eye
from cupdisc.known import NOTHING_KNOWN, Known
from cupdisc.locator import Locator
from cupdisc.photo import Photo, PhotoSource
from cupdisc.pipeline import DiscModel, crop_disc, outline_disc
from cupdisc.runtime import Network, OnnxNetwork
from cupdisc.segmentation import Segmentation
from cupdisc.settings import SETTINGS_FILE, Settings

DEFAULT_MODEL, CUP_MODEL = "beal_odoc_uda", "svae_cup_seg"

# The wheel carries the bundles inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parent
SHIPPED = _PACKAGE / "bundles" if (_PACKAGE / "bundles").is_dir() else _PACKAGE.parent / "bundles"


class Model:
    """Threads may share one. `settings` take the place of the folder's own."""

    def __init__(self, folder: Path, settings: Settings | None = None) -> None:
        self.files = sorted(folder.glob("models/*.onnx"))
        self.settings = settings or Settings.read(folder)
        self.locator = Locator.of_bundle(folder)
        self.disc_model = DiscModel.of_bundle(folder)
        self.network: Network = OnnxNetwork(folder / "models" / "model.onnx")

    def segment(self, photo: PhotoSource, known: Known = NOTHING_KNOWN) -> Segmentation:
        crop = crop_disc(Photo(photo), self.locator, self.settings, self.disc_model)
        return replace(outline_disc(crop, self.network(crop.pixels), self.settings), known=known)


def shipped_names() -> list[str]:
    return sorted(folder.name for folder in SHIPPED.glob("*/"))


def shipped_kind(folder: Path) -> str:
    """The name of the shipped bundle whose configs suit a model."""
    return DEFAULT_MODEL if Settings.read(folder).disc_model is None else CUP_MODEL


def find_model(name_or_dir: PathLike) -> Path:
    """The folder of a shipped model's name, or else the folder given."""
    names = shipped_names()
    if name_or_dir in names:
        return SHIPPED / name_or_dir
    if not Path(name_or_dir).is_dir():
        raise CupdiscError(f"{name_or_dir} is neither a folder nor a shipped model ({', '.join(names)})")
    return Path(name_or_dir).resolve()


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
    return load_model(model).segment(photo, Known(eye, pixel_size))
