"""Labelled folders of the unlabelled `train` photos, by a model."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from cupdisc.core.atomic import atomic_path, atomic_write
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.inference.runtime import Network
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.masks import encode_mask
from scripts.research_data import cases_in

UNLABELLED = ("acrima", "mexico", "hygd")
_CLEAR_CONTRAST = 0.016
_FLIPS = ((), (0,), (1,), (0, 1))


def flip_average(network: Network) -> Network:
    """A network's mean logits over a crop and its three mirror images."""

    def logits(crop: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        return np.flip(network(np.flip(crop, axes)), tuple(axis + 1 for axis in axes))

    return lambda crop: np.mean([logits(crop, axes) for axes in _FLIPS], axis=0)


def has_clear_disc(result: Segmentation) -> bool:
    """Enough for the locator, which must also learn from photos that are too poor to grade."""
    return not result.low_confidence and result.disc_band.width <= result.settings.checks.most_disc_band_width


def is_clear(result: Segmentation) -> bool:
    """Sharp enough to stand for a photo that nothing has spoiled."""
    return not result.reason and result.appearance.contrast >= _CLEAR_CONTRAST


def label_photos(teacher: Path, data: Path, output: Path, *, keep: Callable[[Segmentation], bool]) -> Path:
    if output.is_dir():
        return output
    model = Model(find_model(DEFAULT_MODEL))  # for its locator and its checks
    model.network = flip_average(Model(teacher).network)
    photos = {
        f"{name}/{case.name}": case.photo for name in UNLABELLED for case in cases_in(data, name, "train")
    }

    def write(name: str, outcome: Outcome) -> None:
        if isinstance(outcome, Segmentation) and keep(outcome):
            link = partial / photos[name].relative_to(data)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(photos[name].resolve())
            atomic_write(link.parents[1] / "masks" / f"{link.stem}.png", encode_mask(outcome.mask))

    with atomic_path(output) as partial:
        list(segment_all(model, photos, write))
    return output
