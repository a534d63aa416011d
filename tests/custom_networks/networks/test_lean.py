import pytest
import torch
from torch import nn

from custom_networks.networks.lean import LeanReLU6, PaddedConv2d, ReluDropout


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.mark.parametrize("rate", [0.1, 0.5])
def test_dropout_drops_its_share_anew_each_time_and_keeps_the_mean(rate):
    dropout, ones = ReluDropout(rate), torch.ones(3, 7, 65, 67)
    first, second = dropout(ones.clone()), dropout(ones.clone())
    assert first.unique().tolist() == pytest.approx([0, 1 / (1 - rate)])
    assert (first == 0).float().mean((0, 2, 3)).tolist() == pytest.approx([rate] * 7, abs=0.02)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(rate**2, abs=0.01)
    torch.manual_seed(0)
    assert torch.equal(dropout(ones.clone()), first)
    assert torch.equal(dropout.eval()(torch.tensor([-1.0, 2.0])), torch.tensor([0.0, 2.0]))


def test_dropout_passes_a_gradient_only_where_it_passes_a_value():
    values, weights = torch.randn(2, 5, 6, 7, requires_grad=True), torch.randn(2, 5, 6, 7)
    output = ReluDropout(0.2)(values * 1)
    plain = values.relu() * (output != 0) / 0.8
    torch.testing.assert_close(output, plain)
    torch.testing.assert_close(*(torch.autograd.grad(each, values, weights)[0] for each in (output, plain)))


def test_relu6_has_torchs_values_and_gradients():
    values = (5 * torch.randn(500)).requires_grad_()
    ours, torchs = (layer(values * 1) for layer in (LeanReLU6(), nn.ReLU6()))
    assert torch.equal(ours, torchs)
    assert torch.equal(*(torch.autograd.grad(each.square().sum(), values)[0] for each in (ours, torchs)))


@pytest.mark.parametrize("channels", [2, 16, 89])
def test_padding_channels_changes_no_result(channels):
    padded, plain = (kind(channels, 4, 3, padding=1) for kind in (PaddedConv2d, nn.Conv2d))
    padded.load_state_dict(plain.state_dict())
    features = torch.randn(2, channels, 9, 9)
    torch.testing.assert_close(padded(features), plain(features))
