"""Learning a clinic's way of drawing from a few outlines, in the way that cross-validation finds best."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cupdisc.analysis.offsets import fit_offset, offsets_between
from cupdisc.core.outlines import Outlines
from cupdisc.evaluation.scores import label_for, score
from cupdisc.evaluation.summary import FOUND_DICE
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.inference.settings import Settings
from cupdisc.io.cases import Case

UNCHANGED, OFFSETS, FINE_TUNING = "no change", "outline offsets", "fine-tuning"


@dataclass(frozen=True)
class Candidate:
    """The networks of a model folder, with settings that need not be the folder's."""

    folder: Path
    settings: Settings

    @classmethod
    def of(cls, folder: Path) -> "Candidate":
        return cls(folder, Settings.read(folder))

    def measure(
        self, cases: Sequence[Case], how: Callable[[Outcome, np.ndarray], Sequence[float]]
    ) -> np.ndarray:
        """A row for each case: `how` on its outcome and its label."""
        labels = {case.name: case.labels for case in cases}
        photos = {case.name: case.photo for case in cases}
        model = Model(self.folder, self.settings)
        rows = segment_all(
            model,
            photos,
            lambda name, outcome: how(outcome, label_for(outcome, labels[name])),
            progress=False,
        )
        return np.array(list(rows))


# Makes a candidate from cases. The text names the attempt, for a learner that needs a folder.
Learner = Callable[[Sequence[Case], str], Candidate]


@dataclass(frozen=True)
class CrossValidation:
    """`dice` holds each learner's disc and cup Dice on each photo, with that photo held out."""

    dice: dict[str, np.ndarray]

    @property
    def best(self) -> str:
        """The learner with the best mean of the two Dice scores; of equals, the first."""
        return max(self.dice, key=lambda name: np.ma.masked_invalid(self.dice[name]).mean(axis=0).mean())

    def __str__(self) -> str:
        lines = [f"{'Cross-validated Dice':24}{'disc':>7}{'cup':>7}"]
        for name, dice in self.dice.items():
            means = "".join(f"{np.nanmean(part):7.3f}" for part in dice.T if not np.isnan(part).all())
            lines.append(f"{name:24}{means}{'   chosen' if name == self.best else ''}")
        if self.best == UNCHANGED:
            return "\n".join(
                [*lines, "Expected gain: none, so the model is a copy of the one it started from."]
            )
        gains = (gain[~np.isnan(gain)] for gain in (self.dice[self.best] - self.dice[UNCHANGED]).T)
        expected = ", ".join(
            f"{part} {gain.mean():+.3f} (standard error {gain.std(ddof=1) / np.sqrt(len(gain)):.3f})"
            for part, gain in zip(("disc", "cup"), gains, strict=True)
            if len(gain) > 1
        )
        return "\n".join([*lines, f"Expected gain in Dice: {expected}."])


def cross_validate(learners: dict[str, Learner], folds: Sequence[Sequence[Case]]) -> CrossValidation:
    dice: dict[str, list[np.ndarray]] = {name: [] for name in learners}
    for index, held_out in enumerate(folds):
        others = [case for fold in folds if fold is not held_out for case in fold]
        for name, learn in learners.items():
            dice[name].append(learn(others, f"fold{index}").measure(held_out, dice_scores))
    return CrossValidation({name: np.concatenate(parts) for name, parts in dice.items()})


def offset_learner(folder: Path, all_cases: Sequence[Case]) -> Learner:
    plain = Settings.read(folder).without_offsets()
    measured = dict(zip(all_cases, Candidate(folder, plain).measure(all_cases, _offsets), strict=True))

    def learn(cases: Sequence[Case], attempt: str) -> Candidate:
        disc, cup = map(fit_offset, np.array([measured[case] for case in cases]).T)
        return Candidate(folder, plain.updated({"disc_offset": round(disc, 4), "cup_offset": round(cup, 4)}))

    return learn


def dice_scores(outcome: Outcome, label: np.ndarray) -> tuple[float, float]:
    scores = score(outcome, label)
    return scores.disc_dice, scores.cup_dice


def _offsets(outcome: Outcome, label: np.ndarray) -> tuple[float, float]:
    # An outline of something else says nothing about how a disc is drawn.
    if isinstance(outcome, Segmentation) and score(outcome, label).disc_dice >= FOUND_DICE:
        return offsets_between(outcome.outlines, Outlines.of_mask(label))
    return np.nan, np.nan
