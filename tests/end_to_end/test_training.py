"""The training configs on a generated task, from random weights so that nothing is downloaded."""

import pickle

import numpy as np
import pytest
import torch
from generated import (
    BUNDLE,
    SETTINGS,
    SMALL,
    SVAE_BUNDLE,
    colour_locator,
    dice,
    eye_mask,
    finish,
    labelled_folder,
    paint,
    save,
    write,
)
from monai.bundle import ConfigWorkflow, create_workflow
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cupdisc.core.errors import CupdiscError
from cupdisc.core.geometry import Window
from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.locator import Locator
from cupdisc.inference.model import Model
from cupdisc.inference.runtime import OnnxNetwork
from cupdisc.inference.settings import Settings
from cupdisc.inference.surroundings import FoveaFinder
from cupdisc.io.photo import Photo
from cupdisc.training import workflows
from custom_networks.model_folder import start_model_folder
from custom_networks.networks import BealNet


def workflow_of(configs, eyes, output, **overrides):
    return create_workflow(
        config_file=[str(BUNDLE / f"configs/{name}.json") for name in configs],
        bundle_root=str(BUNDLE),
        dataset_dir=str(eyes),
        output_dir=str(output),
        **{"pretrained": False, "settings_changes": SMALL, "locator": colour_locator(), **overrides},
    )


def train(*arguments, **overrides):
    return finish(workflow_of(*arguments, **overrides))


def test_training_learns_a_generated_task_and_writes_a_whole_model(trained):
    model = Model(trained)
    model.locator = colour_locator()
    for cup, ratios in [((20, 35), (0.7, 0.4)), ((35, 20), (0.4, 0.7))]:
        mask = eye_mask(disc=(50, 50), cup=cup)
        result = model.segment(paint(mask))
        assert dice(result.disc, mask > 0) > 0.95
        assert dice(result.cup, mask == 2) > 0.88
        assert (result.vcdr, result.measurements.hcdr) == pytest.approx(ratios, abs=0.08)
    assert model.settings == SETTINGS.updated(SMALL).updated({"network": {"scale": 1.0}})


def test_tensorboard_gets_the_dice_the_losses_the_rate_and_pictures_of_both_domains(trained):
    events = EventAccumulator(str(trained / "logs")).Reload()
    for part in ("disc", "cup"):
        values = [event.value for event in events.Scalars(f"val_{part}_dice")]
        assert len(values) == 3
        assert values[-1] > 0.85
    assert len(events.Scalars("loss/entropy_discriminator")) == 50
    rates = [event.value for event in events.Scalars("learning_rate")]
    assert max(rates) == pytest.approx(0.01, rel=0.01)
    assert rates[-1] < 1e-4
    assert set(events.Tags()["images"]) == {
        f"{domain}/{name}"
        for domain in ("source", "target")
        for name in ("image", "masks", "boundary", "entropy")
    }


@pytest.mark.parametrize("output", ["trained", "shipped"])
def test_training_never_replaces_a_model(trained, output):
    folder = {"trained": trained, "shipped": BUNDLE}[output]
    with pytest.raises(CupdiscError, match="--output_dir"):
        start_model_folder(
            bundle_root=BUNDLE, output_dir=folder, settings=SETTINGS, name="model", resuming=False
        )


def test_a_run_resumes_behind_a_later_disc_model_but_not_with_other_settings(tmp_path):
    settings = Settings.read(SVAE_BUNDLE)
    options = {"bundle_root": SVAE_BUNDLE, "output_dir": tmp_path, "name": "model"}
    earlier = settings.updated({"disc_model": {"crop_size": 320}})
    start_model_folder(**options, settings=earlier, resuming=False)
    write(tmp_path / "checkpoints/last.pt", b"")
    assert Settings.read(start_model_folder(**options, settings=settings, resuming=True)) == earlier
    with pytest.raises(CupdiscError, match="other settings"):
        start_model_folder(**options, settings=settings.updated({"crop_size": 64}), resuming=True)


def test_the_config_has_the_ids_that_monai_requires(tmp_path, eyes):
    assert workflow_of(["train"], eyes, tmp_path).check_properties() == []


def test_a_finished_run_is_not_trained_again(tmp_path, eyes):
    train(["train"], eyes, tmp_path, epochs=1, epoch_length=2)
    export = (tmp_path / "models/model.onnx").read_bytes()
    train(["train"], eyes, tmp_path, resume=True, epochs=1, epoch_length=2)
    assert (tmp_path / "models/model.onnx").read_bytes() == export


@pytest.mark.parametrize(
    ("overlay", "discriminators"),
    [("baseline", []), ("no_boundary", []), ("bal", ["boundary"]), ("eal", ["entropy"])],
)
def test_an_ablation_leaves_out_its_parts(tmp_path, eyes, overlay, discriminators):
    schedule = {"epochs": 1, "epoch_length": 1, "warm_up_epochs": 0, "run::2": None}
    parser = train(["train", overlay], eyes, tmp_path, target_dir=str(eyes), **schedule)
    losses = parser.get_parsed_content("train::trainer").state.output["losses"]
    assert [name for name in losses if "discriminator" in name] == [
        f"{name}_discriminator" for name in discriminators
    ]
    weights = torch.load(tmp_path / "models/model.pt", weights_only=True)
    assert any("boundary" in name for name in weights) == (overlay != "no_boundary")
    BealNet(**Settings.read(tmp_path).network).load_state_dict(weights)


def test_the_supervised_overlay_trains_on_the_targets_labels_alone(tmp_path, eyes):
    target = labelled_folder(tmp_path / "target", 3)
    parser = workflow_of(["train", "supervised"], eyes, tmp_path / "run", target_dir=str(target)).parser
    cases = parser.get_parsed_content("cases")
    assert {each["image"] for each in cases["train"] + cases["val"]} == set((target / "images").iterdir())
    assert parser.get_parsed_content("targets") == []


def test_the_papers_overlay_has_its_schedule_and_trains(tmp_path, eyes):
    paper = create_workflow(
        config_file=[str(BUNDLE / f"configs/{name}.json") for name in ("train", "paper")]
    ).parser
    assert (paper["epochs"] * paper["epoch_length"], paper["batch_size"], paper["target_batch_size"]) == (
        10_000,
        8,
        8,
    )
    assert paper["recipe::crop_size"] == 512

    parser = train(
        ["train", "paper"],
        eyes,
        tmp_path,
        target_dir=str(eyes),
        epochs=2,
        epoch_length=1,
        settings_changes={"crop_size": 64},
    )
    [segmenter], [discriminator] = (
        parser.get_parsed_content(name).param_groups for name in ("optimizer", "entropy_optimizer")
    )
    assert (segmenter["lr"], list(segmenter["betas"])) == (pytest.approx(2e-4), [0.9, 0.99])
    assert (discriminator["lr"], discriminator["momentum"], discriminator["weight_decay"]) == (
        2.5e-5,
        0.99,
        5e-4,
    )
    assert Settings.read(tmp_path).network["boundary_channels"] == 256
    weights = torch.load(tmp_path / "models/model.pt", weights_only=True)
    assert weights["boundary_branch.0.0.weight"].shape == (256, 304, 3, 3)


def test_the_locator_learns_a_generated_task(tmp_path, eyes):
    train(["train_locator"], eyes, tmp_path, epochs=2, epoch_length=70, learning_rate=0.01)
    disc = Locator.of_bundle(tmp_path)(Photo(paint(eye_mask(disc=(50, 50))))).disc
    assert np.hypot(disc.x - 250, disc.y - 120) < 6
    assert disc.side == pytest.approx(100, abs=12)
    assert (tmp_path / "models/model.pt").read_bytes() == (BUNDLE / "models/model.pt").read_bytes()


def test_the_foveas_network_learns_a_generated_task(tmp_path):
    def picture(x, y):
        painted = paint(eye_mask((260, 400), (200, 130), (25, 25), (12, 12)))
        painted[eye_mask((260, 400), (x, y), (9, 9), (1, 1)) > 0] = (60, 25, 10)
        return painted

    points = np.random.default_rng(0).uniform((290, 120), (350, 170), (8, 2)).round()
    for number, point in enumerate(points):
        save(picture(*point), tmp_path / f"photos/{number}.png")
    (table := tmp_path / "points.csv").write_text(
        "file,x,y\n" + "".join(f"{number},{x},{y}\n" for number, (x, y) in enumerate(points))
    )
    options = {"dataset_dir": tmp_path / "photos", "points": table, "locator": colour_locator()}
    schedule = {"epochs": 1, "epoch_length": 120, "batch_size": 8, "learning_rate": 0.01}
    workflows.train(BUNDLE, ["train_locator", "train_fovea"], tmp_path / "run", **options, **schedule)
    found = FoveaFinder(OnnxNetwork(tmp_path / "run/models/fovea.onnx"))(
        Photo(picture(85, 150)), Window(200, 130, 50)
    )
    assert found.place == pytest.approx((85, 150), abs=8)


@pytest.mark.parametrize(
    ("bundle", "config", "datasets"),
    [
        (BUNDLE, "train", ["train::dataset", "train::target_dataset", "validate::dataset"]),
        (BUNDLE, "train_locator", ["train::dataset", "validate::dataset"]),
        (SVAE_BUNDLE, "train", ["train::dataset", "generate::dataset", "validate::dataset"]),
        (SVAE_BUNDLE, "inference", ["dataset"]),
    ],
)
def test_datasets_survive_the_pickling_by_which_windows_and_macos_start_workers(
    tmp_path, small_retina, bundle, config, datasets
):
    for name in ("a", "b"):
        save(small_retina, tmp_path / f"images/{name}.bmp")
        save(eye_mask(small_retina.shape, (112, 220)), tmp_path / f"masks/{name}.png")
    folders = dict.fromkeys(["dataset_dir", "target_dir", "unlabelled_dir"], tmp_path / "images")
    folders |= {} if config == "inference" else {"dataset_dir": tmp_path}
    workflow = ConfigWorkflow(str(bundle / f"configs/{config}.json"), bundle_root=bundle, **folders)
    workflow.initialize()
    for name in datasets:
        dataset = workflow.parser.get_parsed_content(name)
        copy = pickle.loads(pickle.dumps(dataset))
        assert np.array_equal(copy[0]["image"], dataset[0]["image"])


@pytest.mark.parametrize(("adapting", "kept_epoch"), [(True, 3), (False, 1)])
def test_a_warm_up_epoch_is_never_the_best_of_a_run_that_adapts(tmp_path, eyes, adapting, kept_epoch):
    schedule = {"epochs": 4, "epoch_length": 1, "warm_up_epochs": 2, "batch_size": 2, "run::2": None}
    workflow = workflow_of(["train"], eyes, tmp_path, target_dir=str(eyes) if adapting else None, **schedule)
    parsed, biases, falling = workflow.parser.get_parsed_content, [], iter([0.9, 0.8, 0.7, 0.6])

    def next_score():
        biases.append(parsed("network").mask_branch[2].bias.detach().clone())
        return next(falling)

    parsed("validate::key_metric::val_mean_dice").compute = next_score
    workflow.run()
    kept = torch.load(tmp_path / "models/model.pt")["mask_branch.2.bias"]
    assert [torch.equal(kept, bias) for bias in biases] == [epoch == kept_epoch for epoch in (1, 2, 3, 4)]


def test_a_network_that_was_overridden_is_saved_as_it_was_trained(tmp_path, eyes):
    overrides = {"network_def::aspp_channels": 16, "network_def::scale": 0.5, "epochs": 1, "epoch_length": 1}
    network = train(["train"], eyes, tmp_path, **overrides).get_parsed_content("network")
    assert Settings.read(tmp_path).network == SETTINGS.network | SMALL["network"] | {
        "aspp_channels": 16,
        "scale": 0.5,
    }
    image = torch.rand(1, 3, 64, 64)
    torch.testing.assert_close(trained_network(tmp_path)(image), network.eval()(image), atol=1e-4, rtol=1e-4)
