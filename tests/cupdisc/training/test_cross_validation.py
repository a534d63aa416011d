from types import SimpleNamespace

import numpy as np
import pytest

from cupdisc.analysis.calibration import VcdrInterval
from cupdisc.analysis.uncertainty import UncertaintyBand
from cupdisc.evaluation.scores import Scores
from cupdisc.training.adaptation import cross_validation
from cupdisc.training.adaptation.coverage import Coverage
from cupdisc.training.adaptation.cross_validation import UNCHANGED, CrossValidation, HeldOut

SCATTER = np.array([1, -1, 0.5, -0.5, 0, 0, 1.5, -1.5, 0.2, -0.2])
INTERVAL, BAND = VcdrInterval(0.02, 2.0), UncertaintyBand(0, 0.04)


def held_out(disc=0.95, cup=0.8, bias=0.08, count=10):
    rows = zip(*(np.broadcast_to(each, count) for each in (disc, cup, bias)), strict=True)
    scores = [Scores(disc, cup, 0, 0, 0, 0, 0.5 + bias, 0.5) for disc, cup, bias in rows]
    return HeldOut(scores, np.full(count, INTERVAL.margin(BAND)))


@pytest.mark.parametrize(
    ("after", "is_chosen"),
    [
        (held_out(cup=0.85 + 0.03 * SCATTER, bias=0.05), True),
        (held_out(disc=0.97 + 0.005 * SCATTER), True),
        (held_out(cup=0.81 + 0.05 * SCATTER), False),  # chance
        (held_out(cup=0.802), False),  # nothing that a user would notice
        (held_out(cup=0.9, bias=0.09), False),  # Dice at the cost of vCDR
        (held_out(disc=0.99, bias=0.078 + 0.04 * SCATTER), False),  # the disc would carry in a gamble
    ],
)
def test_the_starting_model_stays_unless_the_gain_is_clear(after, is_chosen):
    validation = CrossValidation({UNCHANGED: held_out(), "way": after}, list("abcdefghij"))
    assert (validation.best == "way") == is_chosen


def test_many_photos_of_few_patients_count_as_few():
    ways = {UNCHANGED: held_out(), "way": held_out(cup=np.repeat([0.9, 0.8], 5))}
    assert [CrossValidation(ways, list(each)).best for each in ("abcdefghij", "aaaaabbbbb")] == [
        "way",
        UNCHANGED,
    ]


def test_of_two_clear_gains_dice_and_vcdr_decide_together():
    ways = {
        UNCHANGED: held_out(),
        "dice": held_out(cup=0.86, bias=0.07),
        "both": held_out(cup=0.85, bias=0.04),
    }
    assert CrossValidation(ways, list("abcdefghij")).best == "both"


@pytest.mark.parametrize("count", [5, 10, 50])
def test_the_interval_covers_nine_in_ten_new_photos_however_few_fitted_it(count):
    random, covered = np.random.default_rng(0), []
    for _ in range(300):
        ways = {UNCHANGED: held_out(bias=random.normal(0, 0.07, count), count=count)}
        interval = CrossValidation(ways, list(range(count))).interval(UNCHANGED, INTERVAL, may_narrow=True)
        covered.append(np.mean(np.abs(random.normal(0, 0.07, 100)) <= interval.margin(BAND)))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.015)


def test_outlines_of_a_narrow_range_may_only_widen_the_interval():
    def margin(bias):
        validation = CrossValidation({UNCHANGED: held_out(bias=bias)}, list("abcdefghij"))
        return validation.interval(UNCHANGED, INTERVAL, may_narrow=False).margin(BAND)

    assert (margin(0.01), margin(0.1)) == pytest.approx((0.1, 0.181), abs=0.001)


def test_no_learner_sees_a_held_out_patient_not_even_in_an_accepted_outline(monkeypatch):
    a, b, accepted_a, accepted_c = (SimpleNamespace(case=SimpleNamespace(patient=each)) for each in "abac")
    seen = []
    monkeypatch.setattr(cross_validation, "measure", lambda model, fold: [(None, 0)] * len(fold))
    learner = {"any": lambda examples, attempt: seen.append([each.case.patient for each in examples])}
    cross_validation.cross_validate(learner, [[a], [b]], [a, b, accepted_a, accepted_c])
    assert seen == [["b", "c"], ["a", "a", "c"]]


def coverage_of(drawn, accepted=()):
    examples = [
        SimpleNamespace(vcdr=each, tells_cup=True, judges=each in drawn) for each in (*drawn, *accepted)
    ]
    return Coverage.of(examples, np.linspace(0.3, 0.9, 61))


def test_a_correction_fades_beyond_the_outlined_cups_and_the_missing_ones_are_named():
    coverage = coverage_of([0.705, 0.88])
    assert coverage.share(np.array([0.4, 0.655, 0.68, 0.8, 0.97])) == pytest.approx([0, 0, 0.5, 1, 1])
    assert "Missing, and left as they were: small cups, under 0.65 (36 of the photos)." in str(coverage)
    assert not coverage.is_wide


def test_accepted_outlines_complete_a_range_but_are_not_moved():
    coverage = coverage_of([0.5, 0.9], accepted=[0.3])
    assert (coverage.is_wide, coverage.share(np.array(0.35)), "Missing" in str(coverage)) == (True, 0, False)
