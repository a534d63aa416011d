import numpy as np
import pytest
from generated import ellipse

from cupdisc.analysis.offsets import apply_offsets, fit_offset, mean_radii, offset_between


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


def test_the_offset_between_two_discs_is_the_one_that_made_the_difference():
    found, truth = (ellipse((200, 200), (100, 100), (radius, radius)) for radius in (50, 45))
    assert offset_between(found, truth) == pytest.approx(-0.05, abs=0.002)


@pytest.mark.parametrize(
    ("measured", "fitted"),
    [
        ([0.03, 0.03, 0.03], 0.03),
        ([0.01, 0.03], 0.015),
        ([0.04, -0.03, 0.02, -0.01, 0.0], 0),
        ([0.05], 0),
        ([0, 0], 0),
    ],
)
def test_an_offset_is_shrunk_by_what_chance_explains(measured, fitted):
    assert fit_offset(np.array(measured)) == pytest.approx(fitted)
