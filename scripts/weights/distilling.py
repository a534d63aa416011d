"""The stages of the shipped segmenter: a teacher, its quicker student, and that student made steady."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.inference.settings import Settings
from cupdisc.training.workflows import train
from custom_networks.model_folder import export_onnx
from custom_networks.weights import save_weights
from scripts.weights.labelling import label_photos

BUNDLE = find_model(DEFAULT_MODEL)
# Each labelled set's weight in the batches. The model-labelled ones take their shares first.
TEACHER_WEIGHTS = {"refuge-zeiss": 31, "refuge-canon": 27, "drishti/train": 32, "palm": 10}
STUDENT_WEIGHTS = {"refuge-zeiss": 20, "refuge-canon": 14, "drishti/train": 11, "palm": 5}
MODEL_LABELLED_SHARES = {
    "student": {"acrima": 0.18, "mexico": 0.22},
    "robust": {"acrima": 0.12, "mexico": 0.1, "hygd": 0.08},
}
TEACHER_EPOCHS = 33
_MILD: dict[str, Any] = {
    "epochs": 4,
    "learning_rate": 2e-4,
    "augmentation::cup::prob": 0.12,
    "augmentation::spoil::prob": 0.2,
}
_ROBUST_SHARE = 0.4
_LAST_STEP = "$@train::trainer::max_epochs"  # so few validation photos would choose an epoch by chance


def sources(data: Path, shares: Mapping[Path, float]) -> dict[str, Any]:
    return {
        "dataset_dir": list(shares),
        "source_shares": list(shares.values()),
        "splits": data / "splits.csv",
    }


def teach(locator: Path, data: Path, output: Path) -> Path:
    """The teacher's model folder, in `output`."""
    if not ((teacher := output / "teacher") / "models/model.onnx").is_file():
        options = sources(data, _shares(data, TEACHER_WEIGHTS, None, 1))
        options |= {"target_dir": [data / name for name in MODEL_LABELLED_SHARES["student"]]}
        train(BUNDLE, ["train"], teacher, bundle_root=locator, epochs=TEACHER_EPOCHS, **options)
    return teacher


def distil(
    stage: str,
    teacher: Path,
    data: Path,
    output: Path,
    *,
    without: Path | None = None,
    name: str = "",
    **overrides: Any,
) -> Path:
    """Go on from a model's weights and labels with the overlay `stage`, leaving out the folder `without`."""
    if not ((student := output / (name or stage)) / "models/model.onnx").is_file():
        labels = label_photos(
            teacher, data, output / f"labels-for-{stage}", keep=lambda result: not result.reason
        )
        shares = _shares(data, STUDENT_WEIGHTS, without, 1 - sum(MODEL_LABELLED_SHARES[stage].values()))
        shares |= {labels / name: share for name, share in MODEL_LABELLED_SHARES[stage].items()}
        options = sources(data, shares) | overrides
        train(BUNDLE, ["train", stage], student, bundle_root=teacher, val_interval=_LAST_STEP, **options)
    return student


def steady(student: Path, data: Path, output: Path) -> Path:
    """Two runs of `robust.json`, and then a step back toward the student, which draws clean photos best."""
    strong = distil("robust", student, data, output)
    mild = distil("robust", strong, data, output, name="mild", **_MILD)
    folder, network = output / "steady", trained_network(student)
    shutil.copytree(student, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("checkpoints", "logs"))
    for own, other in zip(network.parameters(), trained_network(mild).parameters(), strict=True):
        own.data.lerp_(other.data, _ROBUST_SHARE)
    save_weights(network, folder / "models/model.pt")
    export_onnx(network=network, weights=folder / "models/model.pt", size=Settings.read(folder).crop_size)
    return folder


def _shares(data: Path, weights: Mapping[str, int], without: Path | None, total: float) -> dict[Path, float]:
    kept = {data / name: weight for name, weight in weights.items() if data / name != without}
    return {folder: total * weight / sum(kept.values()) for folder, weight in kept.items()}
