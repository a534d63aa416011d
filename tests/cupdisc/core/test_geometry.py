import numpy as np
import pytest
from generated import ellipse
from hypothesis import given
from hypothesis import strategies as st

from cupdisc.core.geometry import Window, crop, ellipse_window, uncrop


def test_a_crop_at_the_pictures_own_scale_is_a_slice():
    picture = np.random.default_rng(0).integers(0, 256, (60, 90, 3), dtype=np.uint8)
    assert np.array_equal(crop(picture, Window(x=50, y=20, side=16), 16), picture[12:28, 42:58])


def test_what_lies_off_the_picture_is_black():
    white = np.full((40, 40, 3), 255, np.uint8)
    corner = crop(white, Window(0, 40, 20), 20)
    assert corner[:10, 10:].min() == 255
    assert corner[10:].max() == corner[:, :10].max() == 0
    assert not crop(white, Window(500, 20, 20), 20).any()


def test_shrinking_averages_fine_detail():
    stripes = np.tile(np.array([0, 255], np.uint8), (1024, 512))
    assert np.abs(crop(stripes, Window(512, 512, 900), 64).astype(int) - 128).max() <= 1


@given(x=st.floats(280, 320), y=st.floats(180, 220), side=st.floats(160, 700), angle=st.floats(-3, 3))
def test_a_disc_seen_in_any_crop_maps_back_to_its_place(x, y, side, angle):
    picture = ellipse((400, 640), (300, 200), (40, 25)) * np.uint8(255)
    window = Window(x, y, side, angle)
    disc = window.from_crop(ellipse_window(crop(picture, window, 256) > 127), 256)
    assert (disc.x, disc.y) == pytest.approx((300, 200), abs=0.5)
    assert disc.side == pytest.approx(80, abs=1.5)


def test_uncrop_undoes_crop():
    y, x = np.mgrid[:200, :300].astype(np.float32)
    ramp = x + 3 * y
    window = Window(140.3, 90.8, 100)
    rows, columns = slice(60, 120), slice(100, 180)
    assert uncrop(crop(ramp, window, 40), window, rows, columns, outside=0) == pytest.approx(
        ramp[rows, columns], abs=0.3
    )
