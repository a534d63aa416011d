"""Writing what the command line writes."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ignite.engine import Engine, Events

from cupdisc.evaluation import Evaluation
from cupdisc.files import PathLike
from cupdisc.results import ResultFolder, describe
from cupdisc.scores import Scores
from custom_networks.transforms.sample import Sample

logger = logging.getLogger(__name__)


class ResultsHandler:
    """Writes `measurements.csv` and `masks/` for a `PhotoEvaluator` that runs over `data`."""

    def __init__(self, *, output_dir: PathLike, data: Sequence[Sample]) -> None:
        self.output_dir = str(output_dir)
        self.data = data

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.STARTED, self._open)
        engine.add_event_handler(Events.ITERATION_COMPLETED, self._write)
        engine.add_event_handler(Events.COMPLETED, self._close)

    def _open(self) -> None:
        self._results = ResultFolder(self.output_dir, (sample["name"] for sample in self.data))
        self._files = ExitStack()
        self._add_row = self._files.enter_context(self._results.table())
        self._statuses: list[str] = []

    def _write(self, engine: Any) -> None:
        for sample in engine.state.output:
            self._add_row(self._results.save(sample["name"], sample["outcome"]))
            self._statuses.append(sample["outcome"].status)

    def _close(self) -> None:
        self._files.close()
        logger.info("%s. Results are in %s", describe(self._statuses), self.output_dir)


class ScoresHandler:
    """Logs the table of `cupdisc evaluate`, and writes `scores.csv` and `scores.json`."""

    def __init__(self, *, output_dir: PathLike) -> None:
        self.folder = Path(str(output_dir))
        self._scores: dict[str, Scores] = {}

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.ITERATION_COMPLETED, self._collect)
        engine.add_event_handler(Events.COMPLETED, self._write)

    def _collect(self, engine: Any) -> None:
        self._scores |= {sample["name"]: sample["scores"] for sample in engine.state.output}

    def _write(self) -> None:
        evaluation = Evaluation(self._scores)
        evaluation.write(self.folder)
        logger.info("%s", evaluation)
