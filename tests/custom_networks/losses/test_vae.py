import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import distributions

from custom_networks.losses import VaeLoss, kl_divergence
from custom_networks.networks.autoencoders import Posterior


@given(seed=st.integers(0, 1000), spread=st.floats(0, 3))
def test_the_kl_term_is_that_of_torch_distributions(seed, spread):
    mean, log_variance = spread * torch.randn(
        2, 4, 100, generator=torch.manual_seed(seed), dtype=torch.float64
    )
    posterior = distributions.Independent(distributions.Normal(mean, (log_variance / 2).exp()), 1)
    prior = distributions.Independent(distributions.Normal(torch.zeros_like(mean), 1), 1)
    expected = distributions.kl_divergence(posterior, prior)
    torch.testing.assert_close(kl_divergence(Posterior(mean, log_variance)), expected)


def known_loss(batch, **weights):
    """An undecided network on a half-filled 8x8 mask, with means of 2 and codes 3 apart in 100 dimensions."""
    truth = torch.zeros(batch, 1, 8, 8)
    truth[..., :4] = 1
    ones = torch.ones(batch, 100)
    return VaeLoss(**weights)(torch.zeros_like(truth), truth, Posterior(2 * ones, 0 * ones), (ones, 4 * ones))


@pytest.mark.parametrize("batch", [1, 5])
def test_the_papers_terms_are_sums_over_pixels_and_dimensions_and_means_over_the_batch(batch):
    loss, terms = known_loss(batch)
    expected = {"cross_entropy": 64 * math.log(2), "kl": 200, "latent": 900}
    assert {name: term.item() for name, term in terms.items()} == pytest.approx(expected)
    assert loss.item() == pytest.approx(sum(expected.values()))


def test_each_weight_scales_its_own_term():
    loss, _ = known_loss(2, kl_weight=0.1, latent_weight=0.01, dice_weight=2)
    assert loss.item() == pytest.approx(64 * math.log(2) + 20 + 9 + 2 * 64 * 0.5)


def test_without_a_posterior_only_the_cross_entropy_is_left():
    loss, _ = VaeLoss()(torch.zeros(2, 1, 8, 8), torch.ones(2, 1, 8, 8))
    assert loss.item() == pytest.approx(64 * math.log(2))
