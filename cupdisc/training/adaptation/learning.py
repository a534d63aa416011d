"""Learning a clinic's way of drawing, in the way that cross-validation finds best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from cupdisc.inference.model import Model
from cupdisc.training.adaptation.corrections import Corrections
from cupdisc.training.adaptation.coverage import Coverage
from cupdisc.training.adaptation.cross_validation import (
    DISC_OFFSET,
    FINE_TUNING,
    SIZE_CORRECTION,
    UNCHANGED,
    CrossValidation,
    Learner,
    cross_validate,
)
from cupdisc.training.adaptation.examples import Example
from cupdisc.training.adaptation.findings import describe_sizes, describe_ways, headline
from cupdisc.training.adaptation.patients import make_folds
from cupdisc.training.adaptation.request import LEAST_OUTLINED, Request
from cupdisc.training.adaptation.runs import TrainingRuns, default_steps

FOLDS = 5


@dataclass(frozen=True)
class Learned:
    model: Model
    paragraphs: list[str]
    validation: CrossValidation | None = None

    def __str__(self) -> str:
        return "\n\n".join(self.paragraphs)


class Lesson:
    """
    Args:
        photos: the starting model's vCDR for the camera's gradable photos.

    Attributes:
        steps: of each run of fine-tuning; 0 where that is not tried.
    """

    def __init__(self, request: Request, examples: Sequence[Example], photos: np.ndarray) -> None:
        self.examples, self.coverage = examples, Coverage.of(examples, photos)
        self.judges = [example for example in examples if example.judges]
        folds = make_folds(self.judges, [each.case.patient for each in self.judges], FOLDS, request.seed)
        self.is_unchecked = bool(request.tuning_steps) and 0 < len(self.judges) < LEAST_OUTLINED
        self.folds = folds if len(folds) > 1 and not self.is_unchecked else []
        # A network that trains on some sizes of cup changes on all, and no check would see the others.
        is_safe = self.coverage and self.coverage.is_wide and self.folds
        self.steps = 0
        if self.is_unchecked or (is_safe and sum(each.tells_cup for each in self.judges) >= LEAST_OUTLINED):
            labelled = [example.case for example in examples]
            self.steps = request.tuning_steps or default_steps(request.start, "fine_tune", labelled=labelled)

    def learn(self, start: Model, adapted: Model, runs: TrainingRuns) -> Learned:
        """`adapted` is `start` after any stage on the camera's photos."""

        def fine_tune(examples: Sequence[Example], attempt: str) -> Model:
            labelled = [example.case for example in examples]
            folder = runs.train(
                attempt, "fine_tune", start=adapted.folder, steps=self.steps, labelled=labelled
            )
            return Model(folder)

        if self.is_unchecked:
            said = (
                f"Fine-tuned for {self.steps} steps, with no check: outlined photos, only {len(self.judges)}."
            )
            return Learned(fine_tune(self.examples, "all"), [said])
        if not self.folds:
            said = (
                "No gain could be checked without corrected outlines of two patients, so nothing is changed."
            )
            return Learned(start, [said])

        corrections = Corrections(adapted, self.examples, self.coverage)
        learners: dict[str, Learner] = {UNCHANGED: lambda examples, _: start}
        if not adapted.disc_model:
            learners[DISC_OFFSET] = lambda examples, _: adapted.with_settings(corrections.of_disc(examples))
        if self.coverage:
            learners[SIZE_CORRECTION] = lambda examples, _: adapted.with_settings(
                corrections.of_both(examples)
            )
        if self.steps:
            learners[FINE_TUNING] = fine_tune
        validation = cross_validate(learners, self.folds, self.examples)
        model = learners[validation.best](self.examples, "all")
        before, may_narrow = model.settings.vcdr_interval, bool(self.coverage and self.coverage.is_wide)
        interval = validation.interval(validation.best, before, may_narrow=may_narrow)
        model = model.with_settings(replace(model.settings, vcdr_interval=interval))
        return Learned(model, self._describe(validation, refitted=interval != before), validation)

    def _describe(self, validation: CrossValidation, *, refitted: bool) -> list[str]:
        patients, accepted = len(set(validation.patients)), len(self.examples) - len(self.judges)
        tried = (
            f"Tried on {len(self.judges)} outlined photos of {patients} patients, in {len(self.folds)} folds."
        )
        if accepted:
            tried += f"\nAccepted outlines that fill gaps between them, and only train: {accepted}."
        interval = "is fitted to the held-out errors" if refitted else "stays as it was"
        paragraphs = [
            headline(validation),
            f"{tried}\n{self.coverage or 'No outline shows a cup, so the cups stay as they were.'}",
            describe_ways(validation),
            describe_sizes(validation),
            f"The 90% interval for vCDR {interval}.",
        ]
        return list(filter(None, paragraphs))
