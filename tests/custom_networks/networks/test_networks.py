import numpy as np
import pytest
import torch
from generated import BUNDLE, SETTINGS, SVAE_BUNDLE, SVAE_SETTINGS
from torch import nn

from cupdisc.core.geometry import Window, crop
from cupdisc.inference.runtime import OnnxNetwork, network_input
from custom_networks.networks import BealNet, LocatorNet, PatchDiscriminator, cup_network
from custom_networks.networks.blocks import Standardise

NETWORKS = {"model": lambda: BealNet(**SETTINGS.network), "paper": BealNet, "locator": LocatorNet}


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def convolutions(network):
    return [layer for layer in network.modules() if isinstance(layer, nn.Conv2d)]


@pytest.mark.parametrize("name", NETWORKS)
def test_every_parameter_has_a_gradient(name):
    network = NETWORKS[name]()
    output = network(torch.rand(2, 3, 64, 96))
    output.square().mean().backward()
    assert output.shape[2:] == (64, 96)
    assert [name for name, parameter in network.named_parameters() if parameter.grad is None] == []


@pytest.mark.parametrize(
    ("build", "file", "size"),
    [
        (NETWORKS["model"], BUNDLE / "models/model.pt", SETTINGS.crop_size),
        (LocatorNet, BUNDLE / "models/locator.pt", SETTINGS.locator_size),
        (
            lambda: cup_network(settings=SVAE_SETTINGS),
            SVAE_BUNDLE / "models/model.pt",
            SVAE_SETTINGS.crop_size,
        ),
    ],
)
def test_each_shipped_onnx_file_computes_what_its_pt_file_does(retina, build, file, size):
    network = build().eval()
    network.load_state_dict(torch.load(file, weights_only=True))
    picture = crop(retina, Window(210, 440, 330), size)
    with torch.no_grad():
        [expected] = network(torch.from_numpy(network_input(picture)[np.newaxis])).numpy()
    assert expected.max() > 2
    np.testing.assert_allclose(OnnxNetwork(file.with_suffix(".onnx"))(picture), expected, atol=0.01)


def test_the_shipped_gvae_reconstructs_a_disc_that_it_never_saw(retina):
    gvae = cup_network(settings=SVAE_SETTINGS, out_channels=3).eval()
    gvae.load_state_dict(torch.load(SVAE_BUNDLE / "models/gvae.pt", weights_only=True))
    image = torch.from_numpy(network_input(crop(retina, Window(225, 440, 270), SVAE_SETTINGS.crop_size)))[
        np.newaxis
    ]
    with torch.no_grad():
        assert np.corrcoef(gvae(image).sigmoid().ravel(), gvae.as_seen(image).ravel())[0, 1] > 0.7


def test_the_masks_depend_on_the_boundary_branch():
    network, image = BealNet(**SETTINGS.network).eval(), torch.rand(1, 3, 64, 64)
    with torch.no_grad():
        before = network(image)
        assert torch.equal(network.masks_and_boundary(image)[0], before)
        network.boundary_branch[-1].bias += 5
        assert (network(image) - before).abs().mean() > 0.01


def test_the_defaults_are_the_papers_sizes():
    network = BealNet()
    shallow, deep = network.encoder(torch.rand(2, 3, 64, 64))
    assert (shallow.shape[1:], deep.shape[1:]) == ((24, 16, 16), (320, 4, 4))
    assert [layer.dilation[0] for layer in convolutions(network.aspp.branches)] == [1, 6, 12, 18]
    assert [layer.weight.shape for layer in convolutions(network.boundary_branch)] == [
        (256, 304, 3, 3),
        (256, 256, 3, 3),
        (1, 256, 1, 1),
    ]
    assert [layer.weight.shape for layer in convolutions(network.mask_branch)] == [(2, 305, 1, 1)]


def test_the_discriminator_is_the_authors():
    discriminator = PatchDiscriminator(in_channels=2)
    layers = convolutions(discriminator)
    assert [(layer.out_channels, layer.bias) for layer in layers] == [
        (n, None) for n in (64, 128, 256, 512, 1)
    ]
    assert layers[3].weight.std().item() == pytest.approx(0.02, rel=0.01)
    assert discriminator(torch.rand(1, 2, 128, 128)).shape == (1, 1, 5, 5)


def test_standardising_removes_a_colour_cast_and_ignores_padding():
    image = 0.2 + 0.7 * torch.rand(1, 3, 32, 32)
    plain = Standardise()(image)
    cast = Standardise()(image * torch.tensor([1, 0.8, 0.6]).view(1, 3, 1, 1) + 0.1)
    padded = Standardise()(nn.functional.pad(image, (0, 40)))
    torch.testing.assert_close(cast, plain, atol=0.07, rtol=0)
    torch.testing.assert_close(padded, nn.functional.pad(plain, (0, 40)), atol=1e-3, rtol=0)
    assert not Standardise()(torch.zeros(1, 3, 8, 8)).any()
