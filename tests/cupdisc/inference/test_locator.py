from dataclasses import replace

import numpy as np
import pytest
from generated import colour_locator, eye_mask, paint, read_colours

from cupdisc.core.errors import PhotoError
from cupdisc.io.photo import Photo


@pytest.mark.parametrize(
    ("shape", "centre", "radius"),
    [((1500, 2400), (1900, 400), 90), ((700, 500), (200, 450), 100), ((150, 150), (75, 75), 67)],
)
def test_centre_and_size_are_found_at_any_scale(shape, centre, radius):
    mask = eye_mask(shape, centre, (0.8 * radius, radius), (10, 10))
    disc = colour_locator()(Photo(paint(mask))).disc
    assert (disc.x, disc.y, disc.side) == pytest.approx((*centre, 2 * radius), abs=0.03 * radius)


def test_a_larger_but_less_convincing_candidate_loses():
    picture = paint(eye_mask())
    picture[150:290, 20:160, 1] = 116
    disc = colour_locator()(Photo(picture)).disc
    assert (disc.x, disc.y) == pytest.approx((250, 120), abs=1)


def test_a_disc_too_small_for_the_whole_view_is_found_in_a_part():
    def only_large_discs(crop):
        logits = read_colours(crop)[:1]
        return logits if (logits > 0).sum() > 120 else logits - 50

    picture = paint(eye_mask((1000, 1000), (800, 250), (25, 25), (9, 9)))
    disc = replace(colour_locator(), network=only_large_discs)(Photo(picture)).disc
    assert (disc.x, disc.y, disc.side) == pytest.approx((800, 250, 50), abs=1)


def test_a_likeness_that_vanishes_when_turned_is_doubtful():
    def only_tall_discs(crop):
        logits = read_colours(crop)[:1] / 3
        tall = (logits > 0).any(axis=2).sum() > (logits > 0).any(axis=1).sum()
        return logits if tall else logits - 50

    locator, photo = colour_locator(), Photo(paint(eye_mask()))
    assert not locator.is_confident(replace(locator, network=only_tall_discs).best_detection(photo))
    assert locator.is_confident(locator(photo))


@pytest.mark.parametrize("green", [60, 108])
def test_no_disc_or_a_faint_one_is_a_failure(green):
    picture = paint(np.zeros((300, 400), int))
    picture[100:200, 100:200, 1] = green
    with pytest.raises(PhotoError, match="no optic disc"):
        colour_locator()(Photo(picture))
