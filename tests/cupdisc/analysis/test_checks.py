"""Which pictures get a number, which are sent to review, and which side they are taken for."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
import skimage.data
from generated import eye_mask, segmentation_of

import cupdisc
from cupdisc.analysis.uncertainty import UncertaintyBand

SAMPLES = [
    file
    for file in sorted(Path(skimage.data.data_dir).iterdir())
    if file.suffix in (".gif", ".jpg", ".png", ".tif") and file.stem != "retina"
]


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: file.name)
def test_no_other_sample_picture_gets_a_number(file):
    with pytest.raises(cupdisc.PhotoError):
        cupdisc.segment(file)


def test_a_picture_without_a_disc_fails_with_its_likely_cause(small_retina):
    for picture, cause in [
        (small_retina[:, 225:], "out of view"),
        (small_retina * 0, "too dark"),
        (skimage.data.rocket(), "does not look like a colour fundus photo"),
    ]:
        with pytest.raises(cupdisc.PhotoError, match=f"no optic disc was found: .*{cause}"):
            cupdisc.segment(picture)


def with_noise(picture):
    return (picture + np.random.default_rng(0).normal(0, 3, picture.shape)).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda photo: cv2.GaussianBlur(photo, (0, 0), 4), "blurred"),
        (lambda photo: with_noise(cv2.GaussianBlur(photo, (0, 0), 5)), "blurred"),
        (lambda photo: photo // 7, "too dark"),
        (lambda photo: cv2.convertScaleAbs(photo, alpha=1.7), "overexposed"),
        (lambda photo: photo[..., 1], "is grey"),
        (lambda photo: photo * np.uint8([0, 1, 0]), "is grey"),
        (lambda photo: photo[:, 85:], "cut by the edge"),
        (lambda photo: np.where(np.arange(500)[:, None, None] < 190, np.uint8(2), photo), "cut by the edge"),
        (np.rot90, "on its side"),
    ],
)
def test_a_spoiled_photo_is_sent_to_review_with_its_reason(small_retina, spoil, reason):
    result = cupdisc.segment(spoil(small_retina))
    assert (result.status, reason in result.reason) == ("review", True), result.reason


@pytest.mark.parametrize(
    "change",
    [
        lambda photo: photo // 2,
        with_noise,
        lambda photo: cv2.GaussianBlur(photo, (0, 0), 0.7),
        lambda photo: (photo * [0.7, 0.9, 1.2]).astype(np.uint8),
    ],
)
def test_another_cameras_look_is_no_reason(small_retina, change):
    assert cupdisc.segment(change(small_retina)).reason == ""


def test_of_a_stereo_pair_the_left_disc_is_measured(small_retina):
    half = small_retina[60:380, :250]
    result = cupdisc.segment(np.hstack([half // 4 * 3, np.roll(half, 8, axis=1)]))
    assert "two discs" in result.reason
    assert result.measurements.disc_x_px == pytest.approx(112, abs=12)


@pytest.mark.parametrize("frame", [np.s_[:, :], np.s_[130:310, 25:205]])
def test_the_side_is_seen_in_a_whole_photo_or_a_crop_and_turns_in_a_mirror(small_retina, frame):
    photo = small_retina[frame]
    assert [cupdisc.segment(each).measurements.eye for each in (photo, photo[:, ::-1])] == ["left", "right"]


def test_a_disc_that_is_alike_on_both_sides_has_no_side(small_retina):
    half = small_retina[100:340, :112]
    measured = cupdisc.segment(np.hstack([half, half[:, ::-1]])).measurements
    assert (measured.eye, measured.rim_nasal_px, measured.isnt_rule) == (None, None, None)


def test_a_mask_without_a_cup_says_so():
    assert "no cup was found" in segmentation_of(eye_mask().clip(0, 1)).reason


@pytest.mark.parametrize("pixels_per_logit", [1, 6])
def test_the_spread_is_the_width_of_the_band_between_two_logits_and_minus_two(pixels_per_logit):
    logits = (50 - np.hypot(*(np.indices((256, 256)) - 127.5))) / pixels_per_logit
    spread = UncertaintyBand.of(logits, 0.5, diameter=160)
    assert (spread.width, spread.height) == pytest.approx(np.array([4, 8]) * pixels_per_logit / 160, rel=0.03)


def test_an_unsure_network_widens_the_interval_and_asks_for_review(retina_result):
    unsure = replace(retina_result, disc_band=UncertaintyBand(0.1, 0.2), cup_band=UncertaintyBand(0.15, 0.3))
    assert unsure.reason == "the disc's outline is uncertain; the cup's outline is uncertain"
    wide, narrow = unsure.measurements, retina_result.measurements
    assert wide.vcdr_low < narrow.vcdr_low < narrow.vcdr < narrow.vcdr_high < wide.vcdr_high
