"""The shipped network that looks around the disc, on scikit-image's retina, which it has not seen."""

import math

import cv2
import numpy as np
import pytest
import torch
from generated import BUNDLE

import cupdisc
from cupdisc.core.geometry import Window, crop
from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.runtime import OnnxNetwork, network_input
from cupdisc.inference.surroundings import SIZE

FOVEA = (705, 497)


def test_the_fovea_is_where_it_can_be_seen_and_gives_the_side(retina, retina_result):
    measured, mirrored = retina_result.measurements, cupdisc.segment(retina[:, ::-1]).measurements
    assert math.dist((measured.fovea_x_px, measured.fovea_y_px), FOVEA) < 0.2 * measured.disc_height_px
    assert mirrored.fovea_x_px == pytest.approx(retina.shape[1] - measured.fovea_x_px, abs=20)
    assert (measured.eye, mirrored.eye) == ("left", "right")
    assert (measured.disc_fovea_angle_deg, mirrored.disc_fovea_angle_deg) == pytest.approx((7, 7), abs=4)


def test_a_fovea_out_of_view_leaves_its_cells_empty(retina):
    result = cupdisc.segment(retina[200:700, :500])
    assert (result.status, result.measurements.fovea_x_px, result.measurements.eye) == ("ok", None, "left")


@pytest.mark.parametrize("turn", [np.s_[::-1, ::-1], np.s_[::-1]])
def test_a_photo_that_is_upside_down_gets_review_and_no_side(retina, turn):
    result = cupdisc.segment(retina[turn])
    assert (result.reason, result.measurements.eye) == ("the photo seems to be upside down", None)


def test_swapped_colours_are_named(retina):
    assert (
        "red and blue seem to be swapped" in cupdisc.segment(cv2.cvtColor(retina, cv2.COLOR_RGB2BGR)).reason
    )


def test_its_onnx_file_computes_what_its_pt_file_does(retina):
    picture = crop(retina, Window(225, 440, 1600), SIZE)
    with torch.no_grad():
        [expected] = trained_network(BUNDLE, "fovea")(torch.from_numpy(network_input(picture)[None])).numpy()
    assert expected[0].max() > 2
    np.testing.assert_allclose(OnnxNetwork(BUNDLE / "models/fovea.onnx")(picture), expected, atol=0.01)
