from dataclasses import asdict

import pytest
from generated import eye_mask, paint, segmentation_of


def test_a_tall_cup_has_a_large_vertical_ratio_and_a_small_horizontal_one():
    assert asdict(segmentation_of(eye_mask()).measurements) == {
        "vcdr": 0.7,
        "hcdr": 0.3,
        "area_cdr": pytest.approx(0.21, abs=0.005),
        "disc_height_px": 100,
        "disc_width_px": 80,
        "cup_height_px": 70,
        "cup_width_px": 24,
        "disc_x_px": 250,
        "disc_y_px": 120,
    }


@pytest.mark.parametrize(("field_ends_at", "status"), [(280, "review"), (296, "ok")])
def test_a_disc_that_runs_out_of_the_cameras_field_is_sent_to_review(field_ends_at, status):
    picture = paint(eye_mask())
    picture[:, field_ends_at:] = 3
    assert segmentation_of(eye_mask(), picture).status == status


@pytest.mark.parametrize(
    ("mask", "status", "reason"),
    [
        (eye_mask(), "ok", ""),
        (eye_mask(centre=(380, 120)), "review", "the disc is cut by the edge of the picture"),
        (eye_mask(centre=(250, 30)), "review", "the disc is cut by the edge of the picture"),
        (eye_mask().clip(0, 1), "review", "no cup was found"),
    ],
)
def test_doubtful_outlines_are_sent_to_review(mask, status, reason):
    result = segmentation_of(mask)
    assert (result.status, result.reason) == (status, reason)
    assert result.picture(128).shape == (128, 128, 3)
