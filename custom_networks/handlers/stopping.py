"""Ending a run before its last epoch."""

import logging
import math
from typing import Any

import torch
from ignite.engine import Engine, Events
from monai.engines import Evaluator

from cupdisc.core.errors import CupdiscError

logger = logging.getLogger(__name__)


class EarlyStopHandler:
    """Ends training when validation has not been better for `patience` epochs.

    Unlike MONAI's, it counts from the evaluator's best epoch, which a checkpoint restores: a resumed run
    stops where an unbroken one would. Attach it after the checkpoint handler.
    """

    def __init__(self, *, evaluator: Evaluator, patience: int) -> None:
        self.evaluator = evaluator
        self.patience = patience

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.STARTED | Events.EPOCH_COMPLETED, self._check)

    def _check(self, engine: Any) -> None:
        best = self.evaluator.state.best_metric_epoch
        if best > 0 and engine.state.epoch - best >= self.patience:
            logger.info("Stopping early: validation has not been better since epoch %d", best)
            engine.terminate()


class FiniteHandler:
    """Ends training with an error when the loss or a weight is not finite.

    Attach it before the handlers that validate and save, so that such weights reach no file.
    """

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.ITERATION_COMPLETED, self._check_loss)
        # The last step of an epoch can spoil the weights with a loss that is still finite.
        engine.add_event_handler(Events.EPOCH_COMPLETED, self._check_weights)

    def _check_loss(self, engine: Any) -> None:
        if not math.isfinite(loss := torch.as_tensor(engine.state.output["loss"]).item()):
            self._stop(f"the loss is {loss}", engine)

    def _check_weights(self, engine: Any) -> None:
        if not all(tensor.isfinite().all() for tensor in engine.network.state_dict().values()):
            self._stop("a weight is not finite", engine)

    def _stop(self, cause: str, engine: Engine) -> None:
        raise CupdiscError(
            f"training stopped at step {engine.state.iteration}, since {cause}. What earlier epochs saved "
            "is unchanged. A lower learning rate usually prevents this"
        )
