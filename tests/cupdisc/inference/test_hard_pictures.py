"""The shipped networks on hard copies of scikit-image's retina, which none of them has seen."""

import numpy as np
import pytest
import torch
from generated import BUNDLE

import cupdisc
from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.model import load_model
from cupdisc.inference.runtime import OnnxNetwork, network_input
from scripts.weights.altered import hard_pictures
from scripts.weights.score_robustness import outline


def test_a_hard_disc_is_found_and_a_picture_without_one_whole_disc_is_not_ok(small_retina):
    model = load_model(BUNDLE)
    for kind, picture, disc in hard_pictures(
        small_retina, model.segment(small_retina).context.detection.disc
    ):
        result = outline(model, picture)
        assert result.context.detection.disc.agrees_with(disc) if disc else not result or result.reason, kind


def test_of_three_discs_the_first_is_measured_and_gets_review(small_retina):
    result = cupdisc.segment(np.tile(small_retina[100:340, :240], (1, 3, 1)))
    assert "several discs" in result.reason
    assert result.measurements.disc_x_px == pytest.approx(112, abs=12)


def test_quality_falls_with_noise_until_the_photo_gets_review(small_retina):
    noise = np.random.default_rng(0).normal(size=small_retina.shape) * (small_retina[..., :1] > 12)
    results = [
        cupdisc.segment((small_retina + level * noise).clip(0, 255).astype(np.uint8)) for level in (0, 15, 35)
    ]
    assert 1 > results[0].quality > results[1].quality > results[2].quality > 0
    assert ["too poor" in each.reason for each in results[::2]] == [False, True]


def test_the_quality_networks_onnx_file_computes_what_its_pt_file_does(small_retina):
    crop = small_retina[156:284, 48:176]
    with torch.no_grad():
        expected = trained_network(BUNDLE, "quality")(torch.from_numpy(network_input(crop)[None])).item()
    assert OnnxNetwork(BUNDLE / "models/quality.onnx")(crop).item() == pytest.approx(expected, abs=0.01)
