import pytest
import torch
from generated import SVAE_SETTINGS
from torch import nn

from cupdisc.core.errors import CupdiscError
from custom_networks.networks import cup_network, parameter_groups
from custom_networks.networks.autoencoders import Posterior, sample

CHANNELS = [4, 6, 8, 10, 12]
KINDS = {
    "plain": {"kind": "svae", "encoder": "plain", "latent": 100},
    "mobilenet": {"kind": "svae", "encoder": "mobilenet", "latent": 100},
    "unet": {"kind": "unet"},
}


def network_of(name, size=64, **changes):
    torch.manual_seed(0)
    settings = SVAE_SETTINGS.updated({"crop_size": size, "network": {"channels": CHANNELS, **KINDS[name]}})
    return cup_network(settings=settings, **changes)


def layers(network, kind):
    return [layer for layer in network.modules() if type(layer) is kind]


def test_the_plain_network_is_the_papers():
    network = network_of("plain", size=128)
    assert [layer.out_channels for layer in layers(network, nn.Conv2d)] == CHANNELS
    assert len(layers(network, nn.MaxPool2d)) == 5
    assert [layer.out_channels for layer in layers(network, nn.ConvTranspose2d)] == [10, 8, 6, 4, 1]
    assert [part.shape for part in network.encode(torch.rand(2, 3, 128, 128))] == [(2, 100)] * 2


def test_the_unet_has_the_same_encoder_and_takes_each_of_its_skips():
    svae, unet = network_of("plain"), network_of("unet")
    assert list(map(repr, unet.encoder)) == list(map(repr, svae.encoder))
    assert [layer.in_channels for layer in layers(unet, nn.ConvTranspose2d)] == [12, 20, 16, 12, 8]


@pytest.mark.parametrize("kind", ["plain", "mobilenet"])
def test_inference_decodes_the_mean_whatever_the_variance(kind):
    network, image = network_of(kind).eval(), torch.rand(2, 3, 64, 64)
    with torch.no_grad():
        before = network(image)
        network.log_variance.bias += 10
        assert torch.equal(network(image), before)
        assert torch.equal(network.decode(network.encode(image).mean), before)


@pytest.mark.parametrize("kind", KINDS)
def test_a_network_compiles_to_torchscript_unchanged(kind):
    network, image = network_of(kind), torch.rand(2, 3, 64, 64)
    torch.testing.assert_close(torch.jit.script(network)(image), network(image))


def test_a_sample_has_the_posteriors_mean_and_variance_and_passes_gradients():
    torch.manual_seed(0)
    mean, log_variance = (torch.tensor(value, requires_grad=True) for value in (3.0, 1.0))
    draws = sample(Posterior(mean.expand(50_000), log_variance))
    assert (draws.mean().item(), draws.var().log().item()) == pytest.approx((3, 1), abs=0.03)
    (draws.mean() + draws.var().log()).backward()
    assert (mean.grad.item(), log_variance.grad.item()) == pytest.approx((1, 1), abs=0.03)


def test_a_gvae_reconstructs_the_colour_cast_only_if_its_encoder_sees_it():
    image = 0.3 + 0.6 * torch.rand(1, 3, 64, 64)
    assert torch.equal(network_of("plain").as_seen(image), image)
    as_seen = network_of("mobilenet").as_seen
    torch.testing.assert_close(as_seen(image - 0.2), as_seen(image), atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", KINDS)
def test_only_mobilenet_learns_at_the_lower_rate(kind):
    network = network_of(kind)
    new, old = parameter_groups(network, rate=0.4, mobilenet_share=0.25)
    assert (new["lr"], old["lr"]) == (0.4, 0.1)
    assert set(old["params"]) == (
        set(network.encoder.mobilenet.parameters()) if kind == "mobilenet" else set()
    )
    assert {*new["params"], *old["params"]} == set(network.parameters())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"size": 100}, "multiple of 32"),
        ({"encoder": "resnet"}, "plain or mobilenet"),
        ({"kind": "gan"}, "svae or unet"),
    ],
)
def test_settings_that_cannot_work_say_what_would(changes, cause):
    with pytest.raises(CupdiscError, match=cause):
        network_of("plain", **changes)
