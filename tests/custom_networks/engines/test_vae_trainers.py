import copy
from types import SimpleNamespace

import pytest
import torch
from generated import BUNDLE, SVAE_BUNDLE, SVAE_SETTINGS, colour_locator, labelled_folder
from ignite.engine import Engine, Events
from monai.transforms import Compose
from torch import nn

from cupdisc.inference.bundle_configs import parse_configs
from custom_networks import hardware
from custom_networks.data.datalists import unlabelled_list
from custom_networks.data.datasets import PatchDataset
from custom_networks.engines import GvaeTrainer, SvaeTrainer
from custom_networks.engines.mean_teacher import MeanTeacher
from custom_networks.handlers import EarlyStopHandler
from custom_networks.losses import VaeLoss
from custom_networks.networks import Vae
from custom_networks.transforms import LoadDiscPatchd, RandDiscViewd, RandElasticd, ToTensorsd


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def vae(out_channels=1):
    return Vae(size=32, channels=[8, 8, 16, 16, 16], latent=6, encoder="plain", out_channels=out_channels)


def batch(count=4):
    return {"image": torch.rand(count, 3, 32, 32), "label": (torch.rand(count, 2, 32, 32) > 0.5).float()}


def outputs_of(kind, network, data, *, epochs=1, rate=0.01, loss=None, **options):
    trainer = kind(
        device="cpu",
        max_epochs=epochs,
        train_data_loader=[data],
        epoch_length=1,
        network=network,
        optimizer=torch.optim.Adam(network.parameters(), rate),
        loss_function=loss or VaeLoss(),
        **options,
    )
    outputs = []
    trainer.add_event_handler(Events.ITERATION_COMPLETED, lambda: outputs.append(trainer.state.output))
    trainer.run()
    return outputs


def test_only_beal_takes_bf16_where_the_hardware_has_it(monkeypatch):
    monkeypatch.setattr(hardware, "has_bf16", lambda device: True)
    parsers = (parse_configs(bundle, ["train"]) for bundle in (BUNDLE, SVAE_BUNDLE))
    assert [parser.get_parsed_content("bf16") for parser in parsers] == [True, False]


@pytest.mark.parametrize("bf16", [False, True])
def test_the_gvae_stays_frozen_while_all_of_the_svae_learns(bf16):
    gvae, svae = vae(3).train(), vae()
    before = copy.deepcopy((gvae.state_dict(), svae.state_dict()))
    outputs_of(SvaeTrainer, svae, batch(), epochs=3, gvae=gvae, bf16=bf16)
    torch.testing.assert_close(gvae.state_dict(), before[0], rtol=0, atol=0)
    assert all(parameter.grad is None for parameter in gvae.parameters())
    assert [name for name, value in svae.state_dict().items() if torch.equal(value, before[1][name])] == []


def test_the_latent_term_pulls_the_svaes_code_to_the_gvaes():
    gvae, data = vae(3), batch()
    nn.init.constant_(gvae.mean.bias, 2)

    def distance(**options):
        svae = vae()
        outputs_of(SvaeTrainer, svae, data, epochs=60, loss=VaeLoss(latent_weight=100), **options)
        return (svae.encode(data["image"]).mean - gvae.eval().encode(data["image"]).mean).abs().mean()

    assert distance(gvae=gvae) < 0.3 < 1 < distance(gvae=None)


def test_both_codes_are_sampled():
    gvae, svae = vae(3), vae()
    for network, variance in ((gvae, 4.0), (svae, 1.0)):
        for parameter in network.mean.parameters():
            nn.init.zeros_(parameter)
        nn.init.constant_(network.log_variance.bias, torch.tensor(variance).log())
    [output] = outputs_of(SvaeTrainer, svae, batch(400), gvae=gvae)
    assert output["losses"]["latent"] == pytest.approx(6 * (4 + 1), rel=0.1)


def test_the_svae_is_taught_the_cup_and_not_the_disc():
    data = batch()
    [output] = outputs_of(SvaeTrainer, vae(), data, gvae=None)
    assert torch.equal(output["maps"]["svae"]["truth"][:, 0], data["label"][:, 1])
    assert set(output["losses"]) == {"cross_entropy", "kl"}


def test_the_gvae_learns_to_tell_its_crops_apart():
    colours = torch.tensor([[0.9, 0.1, 0.1], [0.1, 0.9, 0.1], [0.1, 0.1, 0.9], [0.8, 0.8, 0.2]])
    gvae, images = vae(3), colours.view(4, 3, 1, 1).repeat(1, 1, 32, 32)
    outputs_of(GvaeTrainer, gvae, {"image": images}, epochs=100, rate=0.005)
    rebuilt = gvae.eval()(images).sigmoid().mean((2, 3))
    assert torch.cdist(rebuilt, colours).argmin(dim=1).tolist() == [0, 1, 2, 3]


def teacher_of(network, folder, settings, *augmentation):
    dataset = PatchDataset(
        unlabelled_list(labelled_folder(folder, 4), splits=None),
        load=LoadDiscPatchd(settings=settings, context=1.6, locator=colour_locator()),
        transform=Compose(
            [
                RandDiscViewd(settings=settings, scales=(0.8, 1.2), shift=0.2, degrees=90, cut_prob=0),
                *augmentation,
                ToTensorsd(),
            ]
        ).set_random_state(0),
    )
    return MeanTeacher(network=network, dataset=dataset, settings=settings, batch_size=6, decay=0.9)


def test_unlabelled_photos_join_after_the_warm_up_and_the_teacher_trails_the_network(tmp_path):
    svae = vae()
    teacher = teacher_of(svae, tmp_path, SVAE_SETTINGS.updated({"crop_size": 32}))
    outputs = outputs_of(SvaeTrainer, svae, batch(), epochs=3, gvae=None, teacher=teacher, warm_up_epochs=2)
    assert [len(output["maps"]["svae"]["cup"]) for output in outputs] == [4, 4, 10]
    before = teacher.module.mean.bias.clone()
    outputs_of(SvaeTrainer, svae, batch(), gvae=None, teacher=teacher)
    torch.testing.assert_close(teacher.module.mean.bias, 0.9 * before + 0.1 * svae.mean.bias)


def test_the_teachers_label_follows_its_photo_through_the_augmentation(tmp_path):
    reads_the_cups_blue = nn.Conv2d(3, 1, 1)
    reads_the_cups_blue.load_state_dict(
        {"weight": torch.tensor([0.0, 0, 20]).view(1, 3, 1, 1), "bias": torch.tensor([-20 * 110 / 255])}
    )
    elastic = RandElasticd(prob=1, magnitude=0.02)
    drawn = teacher_of(reads_the_cups_blue, tmp_path, SVAE_SETTINGS, elastic).labelled_batch()
    seen, labelled = drawn["image"][:, 2:] > 110 / 255, drawn["label"] > 0.5
    assert ((seen & labelled).sum((1, 2, 3)) / (seen | labelled).sum((1, 2, 3))).min() > 0.93


@pytest.mark.parametrize(("start", "best", "end"), [(0, 2, 5), (4, 2, 5), (5, 2, 5), (0, -1, 9)])
def test_training_stops_when_patience_ends_whether_or_not_it_was_resumed(start, best, end):
    trainer = Engine(lambda engine, data: None)
    trainer.load_state_dict({"epoch": start, "max_epochs": 9, "epoch_length": 1})
    EarlyStopHandler(
        evaluator=SimpleNamespace(state=SimpleNamespace(best_metric_epoch=best)), patience=3
    ).attach(trainer)
    assert trainer.run([0]).iteration == end
