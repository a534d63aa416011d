"""The shipped segmenter's two stages: a teacher, and a quicker student that takes its weights and labels."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.training.workflows import train
from scripts.weights.labelling import label_photos

BUNDLE = find_model(DEFAULT_MODEL)
# Each labelled set's weight in the batches. The model-labelled ones take their shares first.
TEACHER_WEIGHTS = {"refuge-zeiss": 31, "refuge-canon": 27, "drishti/train": 32, "palm": 10}
STUDENT_WEIGHTS = {"refuge-zeiss": 20, "refuge-canon": 14, "drishti/train": 11, "palm": 5}
MODEL_LABELLED_SHARES = {"acrima": 0.18, "mexico": 0.22}
TEACHER_EPOCHS = 33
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
        options |= {"target_dir": [data / name for name in MODEL_LABELLED_SHARES]}
        train(BUNDLE, ["train"], teacher, bundle_root=locator, epochs=TEACHER_EPOCHS, **options)
    return teacher


def distil(teacher: Path, data: Path, output: Path, *, without: Path | None = None, **overrides: Any) -> Path:
    """The student's model folder, in `output`. It trains on all labelled sets but the folder `without`."""
    if not ((student := output / "student") / "models/model.onnx").is_file():
        labels = label_photos(teacher, data, output / "model-labelled", keep=lambda result: not result.reason)
        shares = _shares(data, STUDENT_WEIGHTS, without, 1 - sum(MODEL_LABELLED_SHARES.values()))
        shares |= {labels / name: share for name, share in MODEL_LABELLED_SHARES.items()}
        options = sources(data, shares) | overrides
        train(BUNDLE, ["train", "student"], student, bundle_root=teacher, val_interval=_LAST_STEP, **options)
    return student


def _shares(data: Path, weights: Mapping[str, int], without: Path | None, total: float) -> dict[Path, float]:
    kept = {data / name: weight for name, weight in weights.items() if data / name != without}
    return {folder: total * weight / sum(kept.values()) for folder, weight in kept.items()}
