"""The shipped model that outlines only the cup, inside a helper's disc."""

import numpy as np
import pytest
from generated import (
    BUNDLE,
    SETTINGS,
    SVAE_BUNDLE,
    SVAE_SETTINGS,
    colour_locator,
    dice,
    eye_mask,
    paint,
    read_colours,
)

import cupdisc
from cupdisc.inference.model import load_model
from cupdisc.inference.pipeline import DiscModel, crop_disc, outline_disc
from cupdisc.io.photo import Photo


@pytest.fixture(scope="module")
def svae_result(retina):
    return cupdisc.segment(retina, model="svae_cup_seg")


def test_the_cup_comes_from_the_network_and_stays_in_the_helpers_disc():
    mask = eye_mask()
    photo = Photo(paint(mask))
    crop = crop_disc(photo, colour_locator(), SVAE_SETTINGS, DiscModel(read_colours, SETTINGS))
    logits = read_colours(crop.pixels)[1:]
    assert dice(outline_disc(crop, logits, SVAE_SETTINGS).cup, mask == 2) > 0.97
    everywhere, nowhere = (outline_disc(crop, logits + shift, SVAE_SETTINGS) for shift in (99, -99))
    assert np.array_equal(everywhere.cup, everywhere.disc)
    assert dice(everywhere.disc, mask > 0) > 0.99
    assert (nowhere.status, nowhere.reason) == ("review", "no cup was found")


def test_the_disc_is_the_default_models_and_the_cup_is_close_to_its(svae_result, retina_result):
    assert np.array_equal(svae_result.disc, retina_result.disc)
    assert 0.7 < dice(svae_result.cup, retina_result.cup) < 1


def test_the_same_photo_gives_the_same_mask(retina, svae_result):
    assert np.array_equal(cupdisc.segment(retina, model="svae_cup_seg").mask, svae_result.mask)


def test_the_cup_follows_the_photo(retina):
    model = load_model(SVAE_BUNDLE)
    crop = crop_disc(Photo(retina), model.locator, model.settings).pixels
    shifts = [
        np.argwhere(model.network(np.roll(crop, shift, axis=0))[0] > 0)[:, 0].mean() for shift in (-8, 8)
    ]
    assert shifts[1] - shifts[0] == pytest.approx(16, abs=6)


@pytest.mark.parametrize("suffix", ["pt", "onnx"])
@pytest.mark.parametrize(
    ("copy", "original"),
    [("locator", "locator"), ("fovea", "fovea"), ("quality", "quality"), ("disc", "model")],
)
def test_each_helper_is_a_copy_of_the_default_models_network(copy, original, suffix):
    assert (SVAE_BUNDLE / f"models/{copy}.{suffix}").read_bytes() == (
        BUNDLE / f"models/{original}.{suffix}"
    ).read_bytes()


def test_the_helpers_have_the_default_models_settings():
    assert SVAE_SETTINGS.of_disc_model() == SETTINGS
