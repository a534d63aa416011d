"""The shipped segmenter's second stage: a quicker student takes its teacher's weights and labels."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from cupdisc.core.atomic import atomic_path, atomic_write
from cupdisc.inference.batch import segment_all
from cupdisc.inference.bundle_configs import config_value
from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.inference.runtime import Network
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.masks import encode_mask
from cupdisc.training.workflows import train
from scripts.research_data import cases_in

BUNDLE = find_model(DEFAULT_MODEL)
# The labelled sets divide what the model-labelled ones leave of each batch.
LABELLED_WEIGHTS = {"refuge-zeiss": 20, "refuge-canon": 14, "drishti/train": 11, "palm": 5}
MODEL_LABELLED_SHARES = {"acrima": 0.18, "mexico": 0.22}
_CONFIGS = ["train", "student"]
_FLIPS = ((), (0,), (1,), (0, 1))


def distil(teacher: Path, data: Path, output: Path, *, without: Path | None = None, epochs: int = 0) -> Path:
    """The student's model folder, in `output`. It trains on all labelled sets but the folder `without`."""
    student, labels = output / "student", output / "model-labelled"
    if (student / "models/model.onnx").is_file():
        return student
    if not labels.is_dir():
        label_photos(teacher, data, labels)
    shares = _shares(data, labels, without)
    epochs = epochs or config_value(BUNDLE, _CONFIGS, "epochs")
    train(
        BUNDLE,
        _CONFIGS,
        student,
        bundle_root=teacher,
        dataset_dir=list(shares),
        source_shares=list(shares.values()),
        splits=data / "splits.csv",
        epochs=epochs,
        val_interval=epochs,  # the last step is kept: so few validation photos would choose by chance
    )
    return student


def _shares(data: Path, labels: Path, without: Path | None) -> Mapping[Path, float]:
    weights = {data / name: weight for name, weight in LABELLED_WEIGHTS.items() if data / name != without}
    unit = (1 - sum(MODEL_LABELLED_SHARES.values())) / sum(weights.values())
    return {folder: weight * unit for folder, weight in weights.items()} | {
        labels / name: share for name, share in MODEL_LABELLED_SHARES.items()
    }


def flip_average(network: Network) -> Network:
    """A network's mean logits over a crop and its three mirror images."""

    def logits(crop: np.ndarray, axes: tuple[int, ...]) -> np.ndarray:
        return np.flip(network(np.flip(crop, axes)), tuple(axis + 1 for axis in axes))

    return lambda crop: np.mean([logits(crop, axes) for axes in _FLIPS], axis=0)


def label_photos(teacher: Path, data: Path, output: Path) -> None:
    """Write labelled folders of the unlabelled `train` photos whose outlines pass every check."""
    model = Model(BUNDLE)  # for its locator, which finds the most discs
    model.network = flip_average(Model(teacher).network)
    photos = {
        f"{name}/{case.name}": case.photo
        for name in MODEL_LABELLED_SHARES
        for case in cases_in(data, name, "train")
    }

    def keep(name: str, outcome: Outcome) -> None:
        if isinstance(outcome, Segmentation) and not outcome.reason:
            link = partial / photos[name].relative_to(data)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(photos[name].resolve())
            atomic_write(link.parents[1] / "masks" / f"{link.stem}.png", encode_mask(outcome.mask))

    with atomic_path(output) as partial:
        list(segment_all(model, photos, keep))
