import math

import numpy as np
import pytest
import torch
from generated import colour_locator, ellipse, eye_mask, paint, save

from custom_networks.losses import FoveaLoss
from custom_networks.transforms import LoadSurroundingsd, RandSurroundingsd


def test_the_truth_follows_the_picture_through_every_change(tmp_path):
    picture = paint(eye_mask((500, 700), (200, 230), (40, 40), (20, 20)))
    picture[ellipse((500, 700), (400, 270), (14, 14))] = (60, 25, 10)
    sample = LoadSurroundingsd(locator=colour_locator())(
        {"image": save(picture, tmp_path / "a.png"), "fovea": (400, 270)}
    )
    transform = RandSurroundingsd(cut_prob=0.5, tilt_prob=0).set_random_state(0)
    transform.look, transform._spotted = lambda image: image, lambda image: image
    transform.laser.prob = transform.spoil.prob = 0
    seen = set()
    for _ in range(60):
        view = transform(sample)
        x, y, in_view, is_flipped, is_swapped = view["label"].tolist()
        colour = 255 * view["image"][:, int(128 * y), int(128 * x)].numpy()
        if in_view:
            assert colour == pytest.approx([10, 25, 60] if is_swapped else [60, 25, 10], abs=6)
        assert (y < 0.5) == is_flipped
        seen.add((in_view, is_flipped))
    assert len(seen) == 4


def test_the_loss_is_least_at_the_true_place_and_blind_to_what_is_not_known():
    def loss(row, column, *truth):
        logits = torch.full((1, 3, 8, 8), -9.0)
        logits[0, 0, row, column], logits[0, 1:] = 5, 0
        return FoveaLoss()(logits, torch.tensor([truth])).item()

    losses = np.array(
        [[loss(row, column, 5.5 / 8, 2.5 / 8, 1, 0, 0) for column in range(8)] for row in range(8)]
    )
    assert np.unravel_index(losses.argmin(), (8, 8)) == (2, 5)
    assert loss(0, 0, *[math.nan] * 4, 1) == pytest.approx(math.log(2))
    assert loss(0, 0, math.nan, math.nan, 0, math.nan, math.nan) == pytest.approx(5, abs=0.01)
