import numpy as np
import pytest
from generated import ellipse, eye_mask

from cupdisc.analysis.offsets import apply_offsets, fit_offset, mean_radii, offsets_between
from cupdisc.core.outlines import Outlines


def logits_of(disc, cup):
    """Off-centre circles, with logits that fall by one a pixel."""
    y, x = np.indices((256, 256)) + 0.5
    return np.stack([disc - np.hypot(x - 120, y - 135), cup - np.hypot(x - 140, y - 130)]).astype(np.float32)


def test_each_outline_moves_by_its_offset_in_disc_diameters_and_keeps_its_centre():
    moved = apply_offsets(logits_of(80, 30), (-0.05, 0.025), 0.5)
    assert mean_radii(moved, 0.5) == pytest.approx([72, 34], abs=0.1)
    assert np.argwhere(moved[1] > 0).mean(axis=0) + 0.5 == pytest.approx([130, 140], abs=0.1)


def test_an_offset_neither_removes_a_small_cup_nor_makes_one_from_nothing():
    assert mean_radii(apply_offsets(logits_of(80, 6), (0, -0.1), 0.5), 0.5)[1] == pytest.approx(3, abs=0.3)
    assert mean_radii(apply_offsets(logits_of(80, -1), (0, 0.1), 0.5), 0.5)[1] == 0


def test_the_offsets_between_two_outlines_are_those_that_made_the_difference():
    found, truth = (Outlines.of_mask(eye_mask(disc=(d, d), cup=(c, c))) for d, c in ((50, 20), (45, 23)))
    assert offsets_between(found, truth) == pytest.approx((-0.05, 0.03), abs=0.002)
    disc_alone = Outlines.of_mask(ellipse((200, 200), (100, 100), (45, 45)).astype(np.uint8))
    assert np.isnan(offsets_between(found, disc_alone)[1])


@pytest.mark.parametrize(
    ("measured", "fitted"),
    [
        ([0.03, 0.03, np.nan, 0.03], 0.03),
        ([0.01, 0.03], 0.015),
        ([0.04, -0.03, 0.02, -0.01, 0.0], 0),
        ([0.05, np.nan], 0),
        ([0, 0], 0),
    ],
)
def test_an_offset_is_shrunk_by_what_chance_explains(measured, fitted):
    assert fit_offset(np.array(measured)) == pytest.approx(fitted)
