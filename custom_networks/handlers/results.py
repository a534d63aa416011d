"""Writing what the command line writes."""

import logging
import sys
import uuid
from collections.abc import Sequence
from typing import Any

import torch
from ignite.engine import Engine, Events

from cupdisc.core.acquisition import Acquisition, Eye
from cupdisc.core.atomic import atomic_write
from cupdisc.core.fingerprint import content_of, fingerprint
from cupdisc.core.paths import PathLike, as_paths
from cupdisc.evaluation.evaluate import card_scores, write_evaluation
from cupdisc.evaluation.scores import Scores
from cupdisc.evaluation.summary import Evaluation
from cupdisc.inference.model_folder import model_name
from cupdisc.inference.settings import Settings
from cupdisc.io.cases import refuse_to_replace_truth
from cupdisc.io.folders import RECORDS
from cupdisc.study.batch import Batch
from cupdisc.study.row import status_summary
from custom_networks.transforms.sample import Sample

logger = logging.getLogger(__name__)

# A config can be changed in ways that no fingerprint sees, so a finished run is never reused.
_LAST_FINISHED = f"{RECORDS}/last-bundle-run"


class ResultsHandler:
    """Writes the results folder for a `PhotoEvaluator` that runs over `data`, with its scores if it has any.

    Args:
        resumable: an interrupted run goes on, as long as the photo, the weights, this bundle's
            files, the command line and the other arguments here are the same.
    """

    def __init__(
        self,
        *,
        output_dir: PathLike,
        data: Sequence[Sample],
        bundle_root: PathLike,
        settings: Settings,
        eye: Eye | None = None,
        pixel_size: float | None = None,
        resumable: bool = False,
    ) -> None:
        self.output_dir, self.bundle_root = as_paths([output_dir, bundle_root])
        self.data = data
        self.settings = settings
        self.acquisition = Acquisition(eye, pixel_size)
        self.resumable = resumable
        self._scores: dict[str, Scores] = {}

    def attach(self, engine: Engine) -> None:
        engine.add_event_handler(Events.STARTED, self._open)
        engine.add_event_handler(Events.ITERATION_COMPLETED, self._write)
        engine.add_event_handler(Events.COMPLETED, self._close)

    def _open(self, engine: Any) -> None:
        refuse_to_replace_truth(
            self.output_dir, (file for sample in self.data for file in sample.get("truth", ()))
        )
        photos = {sample["name"]: sample["image"] for sample in self.data}
        self._batch = Batch(
            self.output_dir,
            photos,
            model=model_name(self.bundle_root, self.settings),
            model_folder=self.bundle_root,
            run=self._run(engine.network) if self.resumable else None,
            acquisition=self.acquisition,
        )
        if kept := len(photos) - len(self._batch.pending):
            logger.info("Going on from an interrupted run, which finished %d photos", kept)
            pending = [sample for sample in self.data if sample["name"] in self._batch.pending]
            engine.data_loader.dataset.data = pending or self.data[-1:]  # an engine needs a step to take
            engine.state.epoch_length = len(engine.data_loader)

    def _write(self, engine: Any) -> None:
        for sample in engine.state.output:
            name, outcome, extras = sample["name"], sample["outcome"], None
            if "scores" in sample:
                self._scores[name] = sample["scores"]
                extras = card_scores(sample["scores"], sample["true_label"].unpacked())
            self._batch.add(self._batch.prepare(name, outcome, extras))

    def _close(self) -> None:
        if self._scores:
            write_evaluation(evaluation := Evaluation(self._scores), self._batch)
            logger.info("%s", evaluation)
        self._batch.finish()
        atomic_write(self.output_dir / _LAST_FINISHED, uuid.uuid4().hex.encode())
        summary = status_summary(row.status_and_reason()[0] for row in self._batch.rows())
        logger.info("%s. Results are in %s", summary, self.output_dir)

    def _run(self, network: torch.nn.Module) -> str:
        weights = [float(tensor.double().sum()) for tensor in network.state_dict().values()]
        files = sorted([*self.bundle_root.glob("configs/*"), *self.bundle_root.glob("models/*")])
        since = content_of(self.output_dir / _LAST_FINISHED)
        return fingerprint(files, weights, sys.argv, self.settings, self.acquisition, since)
