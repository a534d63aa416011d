import cv2
import numpy as np
import pytest
from generated import dice, ellipse, eye_mask, paint, read_colours
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from cupdisc.analysis.postprocessing import outlines_from_logits
from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import Window, crop


def test_outlines_return_to_their_place_on_the_photo():
    mask, window = eye_mask(), Window(243.4, 127.7, 170)
    traced = outlines_from_logits(
        read_colours(crop(paint(mask), window, 256)), window, mask.shape, 0.5
    ).mask()
    assert dice(traced > 0, mask > 0) > 0.995
    assert dice(traced == 2, mask == 2) > 0.98


@given(seed=st.integers(0, 1000), x=st.floats(0, 200), side=st.floats(60, 400))
def test_any_output_gives_one_piece_each_without_holes_and_the_cup_inside(seed, x, side):
    noise = np.random.default_rng(seed).normal(0.5, 1, (2, 10, 10)).astype(np.float32)
    noise[0, 4:6, 4:6] = 3
    logits = np.stack([cv2.resize(channel, (64, 64)) for channel in noise])
    try:
        outlines = outlines_from_logits(logits, Window(x, 80, side), (150, 200), 0.5)
    except PhotoError:  # the largest piece lay off the photo
        return
    assert not (outlines.cup & ~outlines.disc).any()
    for part in (outlines.disc, outlines.cup):
        assert ndimage.label(part, np.ones((3, 3)))[1] == part.any()
        assert np.array_equal(ndimage.binary_fill_holes(part), part)


def test_an_outline_enlarged_thirty_times_has_no_stairs():
    y, x = np.mgrid[:64, :64] + 0.5
    logits = np.stack([radius - np.hypot(x - 32, y - 32) for radius in (20, 10)]).astype(np.float32)
    outlines = outlines_from_logits(logits, Window(1000, 1000, 1920), (2000, 2000), 0.5)
    radii = np.linalg.norm(outlines.contours[0] - 1000, axis=1)
    assert np.ptp(radii) < 2.5
    assert radii.mean() == pytest.approx(600, abs=2)


def test_the_threshold_is_a_probability():
    logits = np.where(ellipse((64, 64), (32, 32), (20, 20)), np.float32(1), np.float32(-9))[
        np.newaxis
    ].repeat(2, 0)
    assert outlines_from_logits(logits, Window(32, 32, 64), (64, 64), 0.72).disc.any()
    with pytest.raises(PhotoError):
        outlines_from_logits(logits, Window(32, 32, 64), (64, 64), 0.74)
