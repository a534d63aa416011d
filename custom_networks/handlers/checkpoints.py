"""Keeping the best weights, and the state to go on from."""

import logging
from pathlib import Path
from typing import Any

import torch
from ignite.engine import Engine, Events
from monai.engines import Evaluator

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from custom_networks.distributed import on_rank_zero
from custom_networks.weights import save_checkpoint, save_weights

logger = logging.getLogger(__name__)

LAST_CHECKPOINT = Path("checkpoints", "last.pt")
KEPT_CHECKPOINT = Path("checkpoints", "kept.pt")


class CheckpointHandler:
    """After each epoch saves the state to resume from and, if it is the best yet, `models/<name>.pt`.

    MONAI's saver writes in place and forgets the best score on resuming; this one does neither.
    Attach it after the validation handler.

    Args:
        parts: all that has a `state_dict`, with the network under `model`.
        evaluator: says which epoch is best. Without one, the latest is.
        resume: start from the last checkpoint, if this stage has saved one.
        last: that checkpoint's path in `output_dir`.
        keep_epoch: also save this epoch's state as `checkpoints/kept.pt`, for other runs to go on from.
        warm_up_epochs: these have not seen the target, so none of them stays the best once they are over.
    """

    def __init__(
        self,
        *,
        output_dir: PathLike,
        name: str,
        parts: dict[str, Any],
        evaluator: Evaluator | None,
        resume: bool,
        last: PathLike = LAST_CHECKPOINT,
        keep_epoch: int | None = None,
        warm_up_epochs: int = 0,
    ) -> None:
        self.last = Path(output_dir, last)
        self.best = Path(output_dir, "models", f"{name}.pt")
        self.parts = {name: part for name, part in parts.items() if part is not None}
        self.evaluator = evaluator
        self.resume = resume
        self.kept = Path(output_dir, KEPT_CHECKPOINT)
        self.keep_epoch = keep_epoch
        self.warm_up_epochs = warm_up_epochs

    def attach(self, engine: Engine) -> None:
        if self.resume and self.last.is_file():
            self._load(engine)
        if self.warm_up_epochs >= engine.state.max_epochs:  # type: ignore[operator]
            logger.warning(
                "The warm-up takes every epoch, so these weights will not be adapted to the target"
            )
        engine.add_event_handler(Events.EPOCH_STARTED, self._forget_warm_up)
        engine.add_event_handler(Events.EPOCH_COMPLETED, lambda: on_rank_zero(lambda: self._save(engine)))

    def _forget_warm_up(self, engine: Engine) -> None:
        if (
            self.evaluator
            and self.evaluator.state.best_metric_epoch <= self.warm_up_epochs < engine.state.epoch
        ):
            self.evaluator.state.best_metric = self.evaluator.state.best_metric_epoch = -1

    def _load(self, engine: Engine) -> None:
        checkpoint = torch.load(self.last, map_location="cpu", weights_only=True)
        epochs, epoch_length = (checkpoint["trainer"][key] for key in ("max_epochs", "epoch_length"))
        if (epochs, epoch_length) != (engine.state.max_epochs, engine.state.epoch_length):
            raise CupdiscError(
                f"resume with the run's own schedule: {self.best.stem} had {epochs} epochs "
                f"with --epoch_length {epoch_length}"
            )
        if set(checkpoint["parts"]) != set(self.parts):
            raise CupdiscError(f"{self.last} is of a run with other options; resume it with the same command")
        for name, part in self.parts.items():
            part.load_state_dict(checkpoint["parts"][name])
        engine.load_state_dict(checkpoint["trainer"])
        if self.evaluator:
            self.evaluator.state.best_metric, self.evaluator.state.best_metric_epoch = checkpoint["best"]
        if engine.state.epoch == epochs:  # Ignite would start a finished run again
            engine.add_event_handler(Events.STARTED, lambda: engine.terminate())

    def _save(self, engine: Engine) -> None:
        state = self.evaluator.state if self.evaluator else None
        best = (state.best_metric, state.best_metric_epoch) if state else (-1, -1)
        if best[1] in (engine.state.epoch, -1):  # -1 until the first validation
            save_weights(self.parts["model"], self.best)
        parts = {name: part.state_dict() for name, part in self.parts.items()}
        checkpoint = {"parts": parts, "trainer": engine.state_dict(), "best": best}
        if engine.state.epoch == self.keep_epoch:
            # Without the best score, since the weights that had it do not travel with this file.
            save_checkpoint(checkpoint | {"best": (-1, -1)}, self.kept)
        save_checkpoint(checkpoint, self.last)
