"""Early stopping."""

import logging
from typing import Any

from ignite.engine import Engine, Events
from monai.engines import Evaluator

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
