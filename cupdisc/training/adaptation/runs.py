"""The training runs of an adaptation, under one progress bar."""

import logging
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tqdm import tqdm

from cupdisc.inference.bundle_configs import config_value
from cupdisc.inference.model_folder import DEFAULT_MODEL, SHIPPED
from cupdisc.training.workflows import quiet, train

_BUNDLE = SHIPPED / DEFAULT_MODEL
_MOST_STEPS_A_PHOTO = 8
_SECONDS_BETWEEN_LINES = 20  # in a log file; a terminal's bar is redrawn at once
# A step's time on a CPU, relative to the others, so that the time left holds from one run to the next.
_STEP_COSTS = {"adapt": 1.0, "self_train": 1.0, "fine_tune": 0.45}


def default_steps(config: str, photos: int) -> int:
    """An overlay's steps, or fewer where there are few photos to learn from."""
    return min(config_value(_BUNDLE, _configs(config), "steps"), _MOST_STEPS_A_PHOTO * photos)


class TrainingRuns:
    """Runs overlays of the default bundle into subfolders of `work`. A finished run is not done again.

    Args:
        plan: the overlay and the steps of each run to come.
    """

    def __init__(self, work: Path, plan: Sequence[tuple[str, int]], seed: int) -> None:
        self.work = work
        self.seed = seed
        self._done = 0.0
        self._bar = tqdm(
            desc="Adapting",
            total=math.ceil(sum(_STEP_COSTS[config] * steps for config, steps in plan)),
            bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed} gone, {remaining} left",
            mininterval=0.2 if sys.stderr.isatty() else _SECONDS_BETWEEN_LINES,
            maxinterval=math.inf,
            miniters=0,
            smoothing=0.02,
            disable=not plan,
        )

    def train(self, name: str, config: str, *, start: Path, steps: int, **overrides: Any) -> Path:
        folder = self.work / name

        def show(step: int) -> None:
            self._bar.update(self._done + _STEP_COSTS[config] * min(step, steps) - self._bar.n)

        if not (folder / "models/model.onnx").is_file():
            options = {
                "bundle_root": start,
                "steps": steps,
                "seed": self.seed,
                "progress": False,
                **overrides,
            }
            with quiet(logging.INFO):
                train(_BUNDLE, _configs(config), folder, on_step=show, **options)
        show(steps)
        self._done += _STEP_COSTS[config] * steps
        return folder

    def skip_the_rest(self) -> None:
        self._bar.update(self._bar.total - self._bar.n)

    def close(self) -> None:
        self._bar.close()


def _configs(overlay: str) -> list[str]:
    return list(dict.fromkeys(["train", "adapt", overlay]))
