"""Each loss against values worked out by hand from the paper's equations."""

from math import log

import pytest
import torch

from custom_networks.losses import SourceLoss, adversarial_loss, discriminator_loss, entropy_map


def logits(probabilities):
    return torch.tensor(probabilities).logit()


def test_eq_1_and_4_add_the_means_of_the_two_domains():
    expected = -(log(0.8) + log(0.6)) / 2 - log(1 - 0.3)
    assert discriminator_loss(logits([0.8, 0.6]), logits([0.3])).item() == pytest.approx(expected)


def test_eq_2_and_5_ask_for_the_target_to_be_called_source():
    assert adversarial_loss(logits([0.3, 0.1])).item() == pytest.approx(-(log(0.3) + log(0.1)) / 2)


def test_eq_3_is_minus_p_log_p_and_stays_finite_at_zero():
    probability = torch.tensor([0.0, 0.25, 0.5, 1.0], requires_grad=True)
    entropy = entropy_map(probability)
    entropy.sum().backward()
    assert entropy.tolist() == pytest.approx([0, 0.25 * log(4), 0.5 * log(2), 0], abs=1e-6)
    assert probability.grad.isfinite().all()


# One image of two pixels.
MASK_LOGITS = logits([[[[0.9, 0.6]], [[0.7, 0.2]]]])
BOUNDARY_LOGITS = logits([[[[0.5, 0.1]]]])
MASKS = torch.tensor([[[[1.0, 1.0]], [[1.0, 0.0]]]])
BOUNDARY = torch.tensor([[[[1.0, 0.3]]]])
CROSS_ENTROPY = -(log(0.9) + log(0.6) + log(0.7) + log(0.8)) / 4


def test_eq_6_has_cross_entropy_on_masks_and_squared_error_on_the_boundary():
    losses = SourceLoss()(MASK_LOGITS, BOUNDARY_LOGITS, MASKS, BOUNDARY)
    assert losses["mask"].item() == pytest.approx(CROSS_ENTROPY)
    assert losses["boundary"].item() == pytest.approx((0.5**2 + 0.2**2) / 2)


def test_the_dice_term_is_the_mean_over_disc_and_cup():
    dice = (2 * 1.5 / (1.5 + 2) + 2 * 0.7 / (0.9 + 1)) / 2
    losses = SourceLoss(dice_weight=2)(MASK_LOGITS, BOUNDARY_LOGITS, MASKS, BOUNDARY)
    assert losses["mask"].item() == pytest.approx(CROSS_ENTROPY + 2 * (1 - dice), abs=1e-5)


def test_a_label_without_a_cup_teaches_only_the_disc():
    disc_only = MASKS * torch.tensor([1, 0]).view(1, 2, 1, 1)
    losses = SourceLoss()(MASK_LOGITS, BOUNDARY_LOGITS, disc_only, BOUNDARY)
    assert losses["mask"].item() == pytest.approx(-(log(0.9) + log(0.6)) / 2)
    assert losses["boundary"].item() == 0


def test_a_disc_that_is_said_to_have_no_cup_teaches_that():
    disc_only = MASKS * torch.tensor([1, 0]).view(1, 2, 1, 1)
    logits = MASK_LOGITS.clone().requires_grad_()
    SourceLoss()(logits, BOUNDARY_LOGITS, disc_only, BOUNDARY, torch.tensor([True]))["mask"].backward()
    assert logits.grad[0, 1] == pytest.approx(MASK_LOGITS[0, 1].sigmoid() / 4)
