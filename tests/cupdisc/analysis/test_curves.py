import numpy as np
from generated import ellipse
from hypothesis import given
from hypothesis import strategies as st

from cupdisc.analysis.curves import curve_of, outlines_of_curves, region_of
from cupdisc.core.outlines import largest_component

SHAPE = (140, 160)
ovals = st.tuples(
    st.tuples(st.floats(-5, 165), st.floats(40, 100)), st.tuples(st.floats(8, 70), st.floats(1, 70))
)


@given(st.lists(ovals, min_size=1, max_size=3))
def test_opening_and_saving_an_outline_moves_no_pixel(pieces):
    region = largest_component(np.any([ellipse(SHAPE, *piece) for piece in pieces], axis=0))
    assert np.array_equal(region_of(curve_of(region).round(2), slice(0, 140), slice(0, 160)), region)


def test_the_curve_is_closer_to_the_true_circle_than_the_pixels_stairs_are():
    curve = curve_of(ellipse(SHAPE, (70.3, 60.6), (40, 40)), left=100, top=200)
    errors = np.hypot(*(curve - (170.3, 260.6)).T) - 40
    assert np.sqrt(np.mean(errors**2)) < np.sqrt(1 / 12) / 2  # half that of rounding to a pixel


def test_the_cup_stays_inside_the_disc_and_both_on_the_photo():
    disc, cup = (curve_of(ellipse(SHAPE, centre, (30, 30))) - (50, 0) for centre in [(60, 60), (80, 60)])
    outlines = outlines_of_curves(disc, cup, SHAPE)
    true_disc, true_cup = (ellipse(SHAPE, centre, (30, 30)) for centre in [(10, 60), (30, 60)])
    assert np.array_equal(outlines.mask(), true_disc.astype(int) + (true_disc & true_cup))
