import math

import cv2
import numpy as np
import pytest
from generated import ellipse, eye_mask

from cupdisc.analysis.measurements import measure
from cupdisc.core.outlines import Outlines

DISC_RADIUS, CUP_RADIUS = 100, 50


def round_cup(right=0.0, down=0.0, radius=CUP_RADIUS):
    """Outlines of two circles, with the cup's centre away from the disc's."""
    disc = ellipse((300, 400), (250, 140), (DISC_RADIUS,) * 2)
    cup = ellipse((300, 400), (250 + right, 140 + down), (radius,) * 2)
    return Outlines.of_mask(disc.astype(np.uint8) + (disc & cup))


def test_a_tall_cup_has_a_large_vertical_ratio_and_a_small_horizontal_one():
    measured = measure(Outlines.of_mask(eye_mask()))
    assert (measured.vcdr, measured.hcdr, measured.area_cdr) == (0.7, 0.3, pytest.approx(0.21, abs=0.005))
    assert (measured.disc_width_px, measured.disc_height_px) == (80, 100)
    assert (measured.cup_width_px, measured.cup_height_px) == (24, 70)


def test_centres_and_areas_are_those_of_the_circles():
    measured = measure(round_cup(10, -20))
    assert (measured.disc_x_px, measured.disc_y_px, measured.cup_x_px, measured.cup_y_px) == (
        250,
        140,
        260,
        120,
    )
    assert (measured.disc_area_px, measured.cup_area_px, measured.rim_area_px) == pytest.approx(
        (math.pi * 100**2, math.pi * 50**2, math.pi * (100**2 - 50**2)), rel=0.002
    )


@pytest.mark.parametrize(
    ("eye", "on_the_right", "on_the_left"), [("right", "nasal", "temporal"), ("left", "temporal", "nasal")]
)
def test_rim_widths_are_the_means_over_each_quadrant(eye, on_the_right, on_the_left):
    shift = np.array([-20, -10])
    measured = measure(round_cup(*shift), eye=eye)
    for quadrant, towards in [(on_the_right, 0), ("inferior", 90), (on_the_left, 180), ("superior", 270)]:
        angles = np.radians(towards + np.linspace(-45, 45, 91))
        along = shift @ [np.cos(angles), np.sin(angles)]
        to_cups_edge = along + np.sqrt(CUP_RADIUS**2 - shift @ shift + along**2)
        assert getattr(measured, f"rim_{quadrant}_px") == pytest.approx(100 - to_cups_edge.mean(), abs=0.3)


@pytest.mark.parametrize("hour", range(1, 13))
def test_the_narrowest_rim_lies_where_the_cup_is_shifted_to_and_is_mirrored_for_a_left_eye(hour):
    outlines = round_cup(30 * math.sin(hour * math.pi / 6), -30 * math.cos(hour * math.pi / 6))
    right, left = measure(outlines, eye="right"), measure(outlines, eye="left")
    assert right.narrowest_rim_ratio == pytest.approx((100 - 50 - 30) / 200, abs=0.004)
    assert (right.narrowest_rim_clock_hour, left.narrowest_rim_clock_hour) == (hour, 12 - hour or 12)


@pytest.mark.parametrize(("down", "hour"), [(45, 6), (-45, 12)])
def test_a_rim_that_is_gone_over_an_arc_is_narrowest_at_the_arcs_middle(down, hour):
    measured = measure(round_cup(0, down, radius=80), eye="right")
    assert (measured.narrowest_rim_ratio, measured.narrowest_rim_clock_hour) == (0, hour)


def test_the_narrowest_rim_is_set_against_the_diameter_along_its_own_line():
    measured = measure(Outlines.of_mask(eye_mask(disc=(80, 100), cup=(24, 70))), eye="left")
    assert measured.narrowest_rim_ratio == pytest.approx(30 / 200, abs=0.005)


@pytest.mark.parametrize(
    ("eye", "right", "down", "holds"),
    [
        ("right", -4, -3, True),
        ("left", 4, -3, True),
        ("left", -4, -3, False),
        ("right", -4, 3, False),
        ("right", -4, -1, None),
    ],
)
def test_the_isnt_rule_needs_all_four_widths_in_order(eye, right, down, holds):
    disc = ellipse((300, 400), (250, 140), (85, 110))
    cup = ellipse((300, 400), (250 + right, 140 + down), (55, 40))
    assert measure(Outlines.of_mask(disc.astype(np.uint8) + cup), eye=eye).isnt_rule is holds


def test_what_needs_the_side_or_the_pixel_size_is_empty_without_it():
    values = vars(measure(round_cup(0, -10), vcdr_margin=0.1))
    by_side = {"eye", "rim_nasal_px", "rim_temporal_px", "isnt_rule", "narrowest_rim_clock_hour"}
    by_side |= {"ist_rule", "rim_clock_dd", "disc_axis_deg", "disc_torsion_deg"}
    assert {name for name in values if values[name] is None} == by_side | {
        name for name in values if "_mm" in name or "fovea" in name
    }
    assert measure(round_cup(), pixel_size=(0.01, 0.01)).rim_nasal_mm is None


def test_without_a_cup_the_rim_is_the_whole_disc():
    measured = measure(round_cup(radius=0.1), eye="right", vcdr_margin=0.1)
    assert (measured.vcdr, measured.vcdr_low, measured.vcdr_high) == (0, 0, 0.1)
    assert measured.narrowest_rim_ratio == pytest.approx(0.5, abs=0.002)
    assert [measured.cup_x_px, measured.narrowest_rim_clock_hour, measured.isnt_rule] == [None] * 3


def test_millimetres_allow_for_pixels_that_are_not_square():
    """These ellipses are circles on the retina, of 1.8 and 0.9 mm."""
    outlines = Outlines.of_mask(eye_mask(disc=(45, 90), cup=(22.5, 45)))
    measured = measure(outlines, eye="right", pixel_size=(0.02, 0.01))
    assert (measured.disc_width_mm, measured.disc_height_mm) == pytest.approx((1.8, 1.8))
    assert (measured.cup_width_mm, measured.cup_height_mm) == pytest.approx((0.9, 0.9), abs=0.021)
    assert (measured.disc_area_mm2, measured.cup_area_mm2, measured.rim_area_mm2) == pytest.approx(
        (math.pi * 0.81, math.pi * 0.81 / 4, math.pi * 0.81 * 3 / 4), rel=0.005
    )
    widths = [getattr(measured, f"rim_{each}_mm") for each in ("inferior", "superior", "nasal", "temporal")]
    assert widths == pytest.approx([0.45] * 4, abs=0.005)


def test_the_shorter_rules_need_only_their_own_quadrants():
    measured = measure(round_cup(-12, -4), eye="right")  # the nasal rim is the widest
    assert (measured.isnt_rule, measured.ist_rule, measured.is_rule) == (False, True, True)


@pytest.mark.parametrize(("eye", "toward_fovea"), [("right", -1), ("left", 1)])
def test_clock_hours_and_torsion_follow_the_line_to_the_fovea(eye, toward_fovea):
    def at(degrees_down, distance):
        angle = math.radians(degrees_down)
        return toward_fovea * distance * math.cos(angle), distance * math.sin(angle)

    outlines = round_cup(*at(30, 30))
    fovea = np.add([(plain := measure(outlines)).disc_x_px, plain.disc_y_px], at(30, 500))
    measured = measure(outlines, eye=eye, fovea=tuple(fovea))
    assert (np.argmin(measured.rim_clock_dd) + 1, np.argmin(measured.rim_fovea_clock_dd) + 1) == (8, 9)
    assert min(measured.rim_fovea_clock_dd) == pytest.approx(20 / 200, abs=0.005)

    # Its top leans 20 degrees toward the temple.
    mask = cv2.ellipse(np.zeros((300, 300), np.uint8), ((150, 150), (120, 200), 20 * toward_fovea), 1, -1)
    measured = measure(Outlines.of_mask(mask), eye=eye, fovea=tuple(np.add(150, at(5, 500))))
    assert measured.disc_ovality == pytest.approx(0.6, abs=0.01)
    assert (measured.disc_axis_deg, measured.disc_torsion_deg) == pytest.approx((20, 15), abs=0.5)
