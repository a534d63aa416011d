"""The training runs of an adaptation. Only these import MONAI and torch."""

import logging
from pathlib import Path
from typing import Any

from cupdisc.inference.model_folder import SHIPPED, shipped_kind
from cupdisc.training.adaptation.progress import Progress


class TrainingRuns:
    """Runs a bundle's overlays into subfolders of `work`. A finished run is not done again."""

    def __init__(self, work: Path, seed: int, progress: Progress) -> None:
        self.work, self.seed, self.progress = work, seed, progress

    def train(self, name: str, overlay: str, *, start: Path, steps: int, **overrides: Any) -> Path:
        from cupdisc.training.workflows import quiet, train

        folder, done = self.work / name, 0

        def show(step: int) -> None:
            nonlocal done
            self.progress.did(overlay, min(step, steps) - done)
            done = min(step, steps)

        if not (folder / "models/model.onnx").is_file():
            options = {
                "bundle_root": start,
                "steps": steps,
                "seed": self.seed,
                "progress": False,
                **overrides,
            }
            with quiet(logging.INFO):
                train(SHIPPED / shipped_kind(start), _configs(overlay), folder, on_step=show, **options)
        show(steps)
        self.progress.did("run")
        return folder


def default_steps(start: Path, overlay: str, **overrides: object) -> int:
    from cupdisc.inference.bundle_configs import config_value

    return config_value(SHIPPED / shipped_kind(start), _configs(overlay), "steps", **overrides)


def _configs(overlay: str) -> list[str]:
    return list(dict.fromkeys(["train", "adapt", overlay]))
