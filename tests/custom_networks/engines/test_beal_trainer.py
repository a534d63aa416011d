import copy

import pytest
import torch
from generated import SETTINGS
from torch.nn.utils import parameters_to_vector
from torch.optim.swa_utils import update_bn

from custom_networks.engines import Adversary, BealTrainer
from custom_networks.losses import SourceLoss
from custom_networks.networks import BealNet, PatchDiscriminator
from scripts.benchmarks.plain_step import papers_losses

NAMES = ("segmenter", "boundary", "entropy")
LAMBDA = 0.5


@pytest.fixture
def networks():
    torch.manual_seed(0)
    discriminators = {
        name: PatchDiscriminator(in_channels=count, channels=[8]) for count, name in enumerate(NAMES) if count
    }
    for discriminator in discriminators.values():
        discriminator[-1].weight.data *= 50  # or its gradients would be too small to notice
    # In double precision, since batch norm on so few pixels magnifies rounding.
    return {
        name: net.double()
        for name, net in {"segmenter": BealNet(**SETTINGS.network), **discriminators}.items()
    }


@pytest.fixture
def batches():
    random = torch.Generator().manual_seed(1)
    image, label, boundary, target = (
        torch.rand(2, n, 64, 64, generator=random).double() for n in (3, 2, 1, 3)
    )
    return {"image": image, "label": label.round(), "boundary": boundary}, {"image": target**2}


def take_a_step(networks, batches, rates=(1, 1, 1), **options):
    """Returns the step's output, and how far each network's parameters fell."""
    before = {name: parameters_to_vector(networks[name].parameters()) for name in NAMES}
    optimizers = {
        name: torch.optim.SGD(networks[name].parameters(), rate)
        for name, rate in zip(NAMES, rates, strict=True)
    }
    trainer = BealTrainer(
        device="cpu",
        max_epochs=1,
        train_data_loader=[batches[0]],
        network=networks["segmenter"],
        optimizer=optimizers["segmenter"],
        loss_function=SourceLoss(),
        adversaries={name: Adversary(networks[name], optimizers[name]) for name in NAMES[1:]},
        **{"target_data_loader": [batches[1]], "adversarial_weight": LAMBDA, **options},
    )
    trainer.run()
    return trainer.state.output, {
        name: before[name] - parameters_to_vector(networks[name].parameters()) for name in NAMES
    }


@pytest.mark.parametrize("frozen", [False, True], ids=["paper.json", "train.json"])
def test_each_network_descends_its_own_equation_and_no_other(networks, batches, frozen):
    """With frozen statistics, one pass over both domains is the same as a pass over each."""
    if frozen:  # as a warm-up leaves them; the initial ones would let no signal through
        update_bn([torch.cat([batch["image"] for batch in batches])], networks["segmenter"])
    plain = copy.deepcopy(networks)
    plain["segmenter"].train(not frozen)
    expected = papers_losses(plain, *batches, LAMBDA)
    supervised = papers_losses(copy.deepcopy(plain), *batches, 0)["segmenter"].item()
    output, falls = take_a_step(networks, batches, separate_passes=not frozen, frozen_statistics=frozen)
    assert output["loss"] == pytest.approx(expected["segmenter"].item())
    assert output["loss"] > supervised + 0.1
    for name in NAMES:
        gradients = torch.autograd.grad(expected[name], plain[name].parameters())
        gradient = torch.cat([each.flatten() for each in gradients])
        assert gradient.norm() > 0.01
        assert (falls[name] - gradient).norm() < 1e-5 * gradient.norm()


@pytest.mark.parametrize("frozen", [False, True], ids=["paper.json", "train.json"])
def test_the_adversarial_terms_reach_the_encoder(networks, batches, frozen):
    update_bn([batches[0]["image"]], networks["segmenter"])
    options = {"separate_passes": not frozen, "frozen_statistics": frozen}
    first_layer = slice(networks["segmenter"].encoder.shallow[0].weight.numel())
    with_terms, without = (
        take_a_step(copy.deepcopy(networks), batches, adversarial_weight=weight, **options)[1]["segmenter"][
            first_layer
        ]
        for weight in (LAMBDA, 0)
    )
    assert (with_terms - without).norm() > 0.01 * without.norm() > 0


@pytest.mark.parametrize("moving", NAMES)
def test_each_optimiser_moves_only_its_own_network(networks, batches, moving):
    _, falls = take_a_step(networks, batches, rates=[float(name == moving) for name in NAMES])
    assert [name for name in NAMES if falls[name].any()] == [moving]


@pytest.mark.parametrize("options", [{"warm_up_epochs": 1}, {"target_data_loader": None}])
def test_without_the_target_training_is_supervised(networks, batches, options):
    output, falls = take_a_step(networks, batches, **options)
    assert output["loss"] == pytest.approx(output["losses"]["mask"] + output["losses"]["boundary"])
    assert [name for name in NAMES if falls[name].any()] == ["segmenter"]


@pytest.mark.parametrize("separate", [True, False])
def test_only_a_joint_pass_lets_the_target_into_the_sources_batch_statistics(networks, batches, separate):
    alone, _ = take_a_step(networks, batches, rates=(0, 0, 0), target_data_loader=None)
    output, _ = take_a_step(networks, batches, separate_passes=separate)
    assert (output["losses"]["mask"] == alone["losses"]["mask"]) == separate


def test_bf16_gives_nearly_the_same_losses(networks, batches):
    networks = {name: network.float() for name, network in networks.items()}
    batches = [{key: value.float() for key, value in batch.items()} for batch in batches]
    exact, _ = take_a_step(networks, batches, rates=(0, 0, 0))
    rounded, _ = take_a_step(networks, batches, bf16=True)
    assert rounded["losses"] != exact["losses"]
    assert rounded["losses"] == pytest.approx(exact["losses"], rel=0.05)


@pytest.mark.parametrize(("warm_up_epochs", "frozen"), [(1, False), (0, True)])
def test_batch_statistics_are_frozen_only_after_the_warm_up(networks, batches, warm_up_epochs, frozen):
    before = copy.deepcopy(list(networks["segmenter"].buffers()))
    _, falls = take_a_step(networks, batches, frozen_statistics=True, warm_up_epochs=warm_up_epochs)
    assert all(map(torch.equal, before, networks["segmenter"].buffers())) == frozen
    assert falls["segmenter"].any()
