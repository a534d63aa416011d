"""Writing what the command line writes."""

import logging
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from ignite.engine import Engine, Events

from cupdisc.core.fingerprint import fingerprint
from cupdisc.core.paths import PathLike
from cupdisc.evaluation.scores import Scores
from cupdisc.evaluation.summary import Evaluation
from cupdisc.study.results import JOURNAL, ResultFolder, status_summary
from custom_networks.transforms.sample import Sample

logger = logging.getLogger(__name__)


class ResultsHandler:
    """Writes `measurements.csv` and `masks/` for a `PhotoEvaluator` that runs over `data`.

    Args:
        bundle_root: if given, an interrupted run goes on, as long as the photo, the weights, this bundle's
            files, the command line and `options` are the same.
    """

    def __init__(
        self,
        *,
        output_dir: PathLike,
        data: Sequence[Sample],
        bundle_root: PathLike | None = None,
        options: Sequence[object] = (),
    ) -> None:
        self.output_dir = str(output_dir)
        self.data = data
        self.bundle_root = bundle_root
        self.options = options

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.STARTED, self._open)
        engine.add_event_handler(Events.ITERATION_COMPLETED, self._write)
        engine.add_event_handler(Events.COMPLETED, self._close)

    def _open(self, engine: Any) -> None:
        photos = {sample["name"]: sample["image"] for sample in self.data}
        self._results = ResultFolder(self.output_dir, photos, self._fingerprint(engine.network))
        if kept := len(photos) - len(self._results.pending):
            logger.info("Going on from an interrupted run, which finished %d photos", kept)
            pending = [sample for sample in self.data if sample["name"] in self._results.pending]
            engine.data_loader.dataset.data = pending or self.data[-1:]  # an engine needs a step to take
            engine.state.epoch_length = len(engine.data_loader)

    def _write(self, engine: Any) -> None:
        with self._results.writing():
            for sample in engine.state.output:
                self._results.add(self._results.save(sample["name"], sample["outcome"]))

    def _close(self) -> None:
        with self._results.writing():
            self._results.write_table()
        summary = status_summary(entry["row"]["status"] for entry in self._results.entries())
        # A config can be changed in ways that no fingerprint sees, so a finished run is not reused.
        (self._results.folder / JOURNAL).unlink()
        logger.info("%s. Results are in %s", summary, self.output_dir)

    def _fingerprint(self, network: torch.nn.Module) -> str | None:
        if self.bundle_root is None:
            return None
        root = Path(str(self.bundle_root)).resolve()
        weights = [float(tensor.double().sum()) for tensor in network.state_dict().values()]
        files = sorted([*root.glob("configs/*"), *root.glob("models/*")])
        return fingerprint(files, weights, sys.argv, *self.options)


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
