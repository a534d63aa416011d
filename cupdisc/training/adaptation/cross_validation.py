"""Scoring ways of learning on patients that they have not seen, and choosing one."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from cupdisc.analysis.calibration import VcdrInterval
from cupdisc.core.errors import PhotoError
from cupdisc.core.threads import map_in_threads
from cupdisc.evaluation.scores import Scores, score
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Failure
from cupdisc.training.adaptation.examples import Example

UNCHANGED, DISC_OFFSET, SIZE_CORRECTION, FINE_TUNING = (
    "no change",
    "disc offset",
    "size correction",
    "fine-tuning",
)

# A gain is clear if chance would give it this seldom. Few patients can agree by chance, so they need more.
_CHANCE, _CHANCE_OF_FEW, _FEW = 0.1, 0.05, 8
_LEAST_GAIN = 0.005
_ROUNDING = 0.002  # of vCDR error, which whole pixels cause
_NO_MOVE = 0.01  # of vCDR, on average
_LEAST_FOR_INTERVAL, _LEAST_MARGIN = 5, 0.02

# Makes a model from examples. The text names the attempt, for a learner that needs a folder.
Learner = Callable[[Sequence[Example], str], Model]


@dataclass(frozen=True)
class HeldOut:
    """A way's scores on each photo that judges, and the margins of their intervals."""

    scores: Sequence[Scores]
    margins: np.ndarray

    def __getitem__(self, name: str) -> np.ndarray:
        return np.array([getattr(each, name) for each in self.scores])

    def mean(self, name: str) -> float:
        values = self[name][~np.isnan(self[name])]
        return float(values.mean()) if len(values) else math.nan


@dataclass(frozen=True)
class CrossValidation:
    ways: Mapping[str, HeldOut]
    patients: Sequence[str]

    def gains(self, way: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each photo: the rise in disc Dice and in cup Dice, and the fall in vCDR error."""
        before, after = self.ways[UNCHANGED], self.ways[way]
        disc, cup, error = (np.nan_to_num(after[name] - before[name]) for name in _JUDGED)
        return disc, cup, -error

    @property
    def best(self) -> str:
        """Of the ways whose gain is clear, that with the largest."""
        clear = [way for way in self.ways if self._is_clear(way)]
        return max(clear, key=lambda way: np.sum(self.gains(way)), default=UNCHANGED)

    def _is_clear(self, way: str) -> bool:
        disc, cup, error = self.gains(way)
        moves = np.nan_to_num(self.ways[way]["vcdr_error"] - self.ways[UNCHANGED]["vcdr_error"])
        # A better disc must not carry in a change to vCDR that nothing speaks for.
        cup_is_safe = np.abs(moves).mean() < _NO_MOVE or self._beats_chance(cup + error)
        return bool(self._beats_chance(disc + cup + error) and cup_is_safe and error.mean() > -_ROUNDING)

    def _beats_chance(self, gains: np.ndarray) -> bool:
        """By a one-sided t-test over patients."""
        _, patient = np.unique(self.patients, return_inverse=True)
        means = np.bincount(patient, gains) / np.bincount(patient)
        critical = stdtrit(len(means) - 1, 1 - (_CHANCE if len(means) >= _FEW else _CHANCE_OF_FEW))
        return bool(means.mean() > max(critical * means.std(ddof=1) / math.sqrt(len(means)), _LEAST_GAIN))

    def interval(self, way: str, before: VcdrInterval, *, may_narrow: bool) -> VcdrInterval:
        """A 90% prediction interval by Student's t, which is the wider the fewer the patients.

        It depends half as much as `before` on the network's doubt, which foretells only part of the error.
        """
        held_out = self.ways[way]
        known = ~np.isnan(held_out["vcdr_bias"])
        patients = len(set(np.array(self.patients)[known]))
        if known.sum() < _LEAST_FOR_INTERVAL or patients < 2:
            return before
        errors, usual = held_out["vcdr_bias"][known], float(held_out.margins[known].mean())
        shape = (held_out.margins[known] + usual) / 2
        scale = max(
            stdtrit(patients, 0.95) * math.sqrt(np.mean((errors / shape) ** 2)), _LEAST_MARGIN / usual
        )
        if scale < 1 and not may_narrow:
            return before
        return VcdrInterval(
            round(float(scale * (before.intercept + usual) / 2), 4), round(float(scale * before.slope / 2), 4)
        )


_JUDGED = ("disc_dice", "cup_dice", "vcdr_error")


def cross_validate(
    learners: Mapping[str, Learner], folds: Sequence[Sequence[Example]], examples: Sequence[Example]
) -> CrossValidation:
    """`folds` divides those of `examples` that judge. The others train while their patient does."""
    rows: dict[str, list[tuple[Scores, float]]] = {way: [] for way in learners}
    for index, fold in enumerate(folds):
        held_out = {example.case.patient for example in fold}
        others = [example for example in examples if example.case.patient not in held_out]
        for way, learn in learners.items():
            rows[way] += measure(learn(others, f"fold{index}"), fold)
    ways = {
        way: HeldOut([scores for scores, _ in each], np.array([margin for _, margin in each]))
        for way, each in rows.items()
    }
    return CrossValidation(ways, [example.case.patient for fold in folds for example in fold])


def measure(model: Model, examples: Sequence[Example]) -> list[tuple[Scores, float]]:
    """Each example's scores, and the margin of its interval."""

    def of(example: Example) -> tuple[Scores, float]:
        try:
            found = model.outline(example.crop)
        except PhotoError as error:
            return score(Failure.of(error), example.label, no_cup=example.case.no_cup), math.nan
        return score(found, example.label, no_cup=example.case.no_cup), found.vcdr_margin

    return list(map_in_threads(of, examples))
