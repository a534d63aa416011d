import json
import math

import numpy as np
import pytest
from generated import eye_mask, read_rows, segmentation_of

from cupdisc.evaluation.scores import score
from cupdisc.evaluation.summary import Estimate, Evaluation
from cupdisc.inference.segmentation import Failure


def circles(disc, cup):
    return eye_mask(disc=(disc, disc), cup=(cup, cup))


def test_concentric_circles_score_as_geometry_says():
    scores = score(segmentation_of(circles(60, 24)), circles(50, 30))
    assert scores.disc_dice == pytest.approx(2 * 50**2 / (50**2 + 60**2), abs=0.003)
    assert scores.cup_dice == pytest.approx(2 * 24**2 / (24**2 + 30**2), abs=0.003)
    assert (scores.disc_distance_px, scores.cup_distance_px) == pytest.approx((10, 6), abs=0.3)
    assert scores.cup_distance_percent == pytest.approx(6, abs=0.3)
    assert (scores.vcdr_bias, scores.vcdr_error) == pytest.approx((-0.2, 0.2))


def test_a_failed_photo_counts_as_zero():
    scores = score(Failure("no disc"), circles(50, 30))
    assert (scores.disc_dice, scores.cup_dice, scores.vcdr_error) == (0, 0, 0.6)


def test_a_label_of_the_disc_alone_gives_no_cup_scores():
    scores = score(segmentation_of(circles(50, 30)), circles(50, 30).clip(0, 1))
    assert scores.disc_dice == 1
    assert all(map(math.isnan, (scores.cup_dice, scores.cup_distance_px, scores.vcdr_error)))


def test_the_interval_is_about_two_standard_errors_each_way():
    values = np.random.default_rng(1).normal(0.9, 0.05, 400)
    estimate = Estimate.of(values)
    margin = 1.96 * values.std() / 20
    assert (estimate.low, estimate.high) == pytest.approx(
        (values.mean() - margin, values.mean() + margin), abs=5e-4
    )


def test_a_model_that_always_says_the_middle_shows_in_the_bias_by_cup_size(tmp_path):
    middling = segmentation_of(circles(50, 25))
    scores = {f"{cup}.png": score(middling, circles(50, cup)) for cup in (10, 15, 25, 40)}
    evaluation = Evaluation(scores | {"bad.png": score(Failure("no disc"), circles(50, 25))})
    evaluation.write(tmp_path)
    summary = json.loads((tmp_path / "scores.json").read_text())
    biases = [summary[f"vcdr_bias_{size}"]["mean"] for size in ("small", "middling", "large")]
    assert biases == pytest.approx([0.25, 0, -0.3])
    assert (summary["failed"], summary["found"], summary["disc_dice"]["mean"]) == (1, 4, 0.8)
    assert [row["vcdr"] for row in read_rows(tmp_path / "scores.csv")] == ["0.5"] * 4 + [""]
