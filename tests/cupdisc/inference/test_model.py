"""The shipped model on scikit-image's retina, through the Python call."""

import io

import cv2
import numpy as np
import pytest
from generated import dice, save
from PIL import Image

import cupdisc


def test_the_disc_is_where_it_can_be_seen(retina, retina_result):
    measured = retina_result.measurements
    assert retina_result.status == "ok"
    assert retina_result.mask.shape == retina.shape[:2]
    assert (measured.disc_x_px, measured.disc_y_px) == pytest.approx((225, 440), abs=25)
    assert 150 < measured.disc_height_px < 260
    assert retina_result.vcdr == retina_result.cup.any(axis=1).sum() / retina_result.disc.any(axis=1).sum()


def test_a_file_gives_what_its_array_gives(tmp_path, retina, retina_result):
    assert np.array_equal(cupdisc.segment(save(retina, tmp_path / "eye.png")).mask, retina_result.mask)


@pytest.mark.parametrize(
    ("disc_share", "width"), [(None, 400), (None, 6000), (0.35, 900), (0.6, 150), (0.9, 150), (0.9, 3000)]
)
def test_any_framing_at_any_size_gives_the_same_outlines(retina, retina_result, disc_share, width):
    measured = retina_result.measurements
    frame = np.s_[:, :]
    if disc_share:
        reach = max(measured.disc_height_px, measured.disc_width_px) / disc_share / 2
        centre = (measured.disc_y_px, measured.disc_x_px)
        frame = tuple(slice(max(0, round(middle - reach)), round(middle + reach)) for middle in centre)
    expected = retina_result.mask[frame]
    height = round(width * expected.shape[0] / expected.shape[1])
    result = cupdisc.segment(np.asarray(Image.fromarray(retina[frame]).resize((width, height))))
    mask = cv2.resize(result.mask, expected.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    assert dice(mask > 0, expected > 0) > 0.93
    assert result.vcdr == pytest.approx(retina_result.vcdr, abs=0.07)


def test_a_notebook_shows_the_outlines(retina_result):
    shown = np.asarray(Image.open(io.BytesIO(retina_result._repr_png_())))
    for colour in [(0, 230, 118), (41, 98, 255)]:
        assert (shown == colour).all(axis=2).sum() > 300
