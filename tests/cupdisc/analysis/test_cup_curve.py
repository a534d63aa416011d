import numpy as np
import pytest
from generated import SETTINGS, colour_locator, eye_mask, paint, read_colours

from cupdisc.analysis.cup_curve import CupCurve, fit_shift
from cupdisc.core.errors import CupdiscError
from cupdisc.inference.pipeline import crop_disc, outline_disc
from cupdisc.io.photo import Photo

SIZES = np.linspace(0.3, 0.85, 10)


@pytest.mark.parametrize(("vcdr", "drawn"), [(0.2, 0), (0.4, 0.3), (0.6, 0.6), (0.8, 0.9)])
def test_a_cup_is_scaled_until_its_vcdr_is_on_the_curve(vcdr, drawn):
    settings = SETTINGS.updated(
        {"cup_curve": {"found": [0, 0.25, 0.4, 0.8, 1], "drawn": [0, 0, 0.3, 0.9, 1]}}
    )
    photo = Photo(paint(eye_mask((400, 400), (200, 200), (100, 100), (80 * vcdr, 100 * vcdr))))
    crop = crop_disc(photo, colour_locator(), settings)
    result = outline_disc(crop, read_colours(crop.pixels), settings).measurements
    assert (result.vcdr, result.hcdr) == pytest.approx((drawn, 0.8 * drawn), abs=0.015)
    assert result.disc_height_px == pytest.approx(200, abs=2)


def test_a_curve_that_does_not_rise_is_refused():
    with pytest.raises(CupdiscError, match="rising"):
        SETTINGS.updated({"cup_curve": {"found": [1, 0]}})
    assert CupCurve().factor(0.5) == 1


def test_a_habit_that_depends_on_size_is_found_in_spite_of_two_wild_photos():
    habit = 0.3 * (SIZES - 0.55) - 0.03
    shifts = habit + np.random.default_rng(0).normal(0, 0.01, 10)
    shifts[[3, 7]] -= 0.25
    assert fit_shift(SIZES, shifts)(SIZES) == pytest.approx(habit, abs=0.025)


def test_scatter_alone_moves_cups_by_less_than_half_of_it():
    shifts = np.random.default_rng(0).normal(0, 0.06, (200, 10))
    assert np.mean([np.abs(fit_shift(SIZES, each)(SIZES)).mean() for each in shifts]) < 0.06 / 2
