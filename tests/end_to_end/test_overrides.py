"""The configs' components, and what MONAI's overrides do to them."""

import re
from dataclasses import replace

import pytest
import timm
from generated import BUNDLE, SETTINGS, SVAE_BUNDLE, colour_locator

from cupdisc.core.errors import user_error_in
from cupdisc.inference.bundle_configs import parse_configs


def parsed(configs, name, bundle=BUNDLE, **overrides):
    return parse_configs(bundle, configs, **{"pretrained": False, **overrides}).get_parsed_content(name)


@pytest.mark.parametrize("bundle", [BUNDLE, SVAE_BUNDLE], ids=lambda bundle: bundle.name)
def test_a_config_names_nothing_inside_cupdisc(bundle):
    configs = [file for file in bundle.glob("configs/*.json") if file.name != "metadata.json"]
    assert [file.name for file in configs if re.search(r"\bcupdisc\b", file.read_text())] == []


@pytest.mark.parametrize(
    ("overlays", "overrides", "scale"),
    [
        ([], {}, 1),
        ([], {"dataset_dir": "eyes"}, 1),
        (["paper"], {}, 1),
        (["paper", "no_boundary"], {}, 1),
        (["student"], {}, 0.75),
        (["adapt"], {}, 0.75),
        (["adapt", "self_train"], {}, 0.75),
        (["paper"], {"scale": 0.5}, 0.5),
        ([], {"settings_changes::network::scale": 0.5}, 0.5),
        (["student"], {"network_def::scale": 0.5}, 0.5),
    ],
)
def test_each_training_config_has_its_own_scale(overlays, overrides, scale):
    assert parsed(["train", *overlays], "network", **overrides).scale == scale
    assert parsed(["train", *overlays], "settings", **overrides).network["scale"] == scale


def test_changes_to_the_settings_keep_the_rest_of_a_block_and_of_an_overlay():
    changes = {"network": {"aspp_channels": 16}, "checks": {"least_confidence": 0.5}}
    settings = parsed(["train", "paper"], "settings", settings_changes=changes)
    assert (settings.crop_size, settings.network["aspp_channels"], settings.network["skip_channels"]) == (
        512,
        16,
        48,
    )
    assert settings.checks == replace(SETTINGS.checks, least_confidence=0.5)


def test_the_gvae_follows_the_svaes_overrides():
    gvae = parsed(["train"], "gvae", SVAE_BUNDLE, **{"network_def::latent": 7})
    assert (gvae.mean.out_features, gvae.decoder[-1].out_channels) == (7, 3)


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("network_def::aspp", "no argument aspp, only scale"),
        ("settings_changes::cropsize", "did you mean crop_size"),
    ],
)
def test_a_mistyped_argument_is_named(override, cause):
    with pytest.raises(RuntimeError) as refusal:
        parsed(["train"], "network", **{override: 1})
    assert cause in str(user_error_in(refusal.value))


def test_the_targets_loader_takes_overrides_and_is_absent_without_a_target(eyes):
    options = {"target_dir": eyes, "locator": colour_locator(), "train::target_dataloader::batch_size": 3}
    assert next(iter(parsed(["train"], "train::target_dataloader", **options)))["image"].shape == (
        3,
        3,
        256,
        256,
    )
    assert parsed(["train"], "train::target_dataloader") is None


@pytest.mark.parametrize(
    ("bundle", "first_layer"),
    [(BUNDLE, "encoder.shallow.0.weight"), (SVAE_BUNDLE, "encoder.mobilenet.0.weight")],
)
def test_imagenet_weights_reach_the_network_that_trains_and_no_other(monkeypatch, bundle, first_layer):
    create_model = timm.create_model

    def with_sevens_for_imagenet(name, pretrained, **options):
        model = create_model(name, pretrained=False, **options)
        if pretrained:
            model.conv_stem.weight.data.fill_(7)
        return model

    monkeypatch.setattr(timm, "create_model", with_sevens_for_imagenet)
    networks = [
        parsed(configs, name, bundle, pretrained=True)
        for configs, name in [
            (["train"], "network"),
            (["train"], "network_def"),
            (["train", "adapt"], "network"),
        ]
    ]
    assert [bool((each.state_dict()[first_layer] == 7).all()) for each in networks] == [True, False, False]
