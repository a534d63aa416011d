"""A progress bar."""

from typing import Any

from ignite.engine import Engine, Events
from tqdm import tqdm

from custom_networks.distributed import rank


class ProgressHandler:
    """One bar for all epochs, with the time left and, in training, the loss. Drawn only on a terminal."""

    def __init__(self, *, description: str) -> None:
        self.description = description

    def attach(self, engine: Engine) -> None:
        if rank():
            return
        engine.add_event_handler(Events.STARTED, self._open)
        engine.add_event_handler(Events.ITERATION_COMPLETED, self._advance)
        engine.add_event_handler(Events.COMPLETED, lambda: self._bar.close())

    def _open(self, engine: Any) -> None:
        steps = engine.state.max_epochs * engine.state.epoch_length
        self._bar = tqdm(
            desc=self.description, total=steps, initial=engine.state.iteration, unit="batch", disable=None
        )

    def _advance(self, engine: Engine) -> None:
        if isinstance(engine.state.output, dict):
            self._bar.set_postfix(loss=f"{engine.state.output['loss']:.3f}", refresh=False)
        self._bar.update()
