"""The SVAE bundle's training configs on a generated task, from random weights: nothing is downloaded."""

import numpy as np
import pytest
import torch
from generated import (
    SETTINGS,
    SVAE_BUNDLE,
    colour_locator,
    dice,
    eye_mask,
    finish,
    labelled_folder,
    paint,
    read_colours,
    save,
)
from ignite.engine import Events
from monai.bundle import create_workflow
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.model import Model
from cupdisc.inference.pipeline import DiscModel
from cupdisc.inference.settings import Settings

DISC_MODEL = DiscModel(read_colours, SETTINGS)
SMALL = {"crop_size": 64, "network": {"encoder": "plain"}}
BRIEF = {"gvae_epochs": 2, "epochs": 2, "epoch_length": 2, "settings_changes": SMALL}


@pytest.fixture(scope="module")
def eyes(tmp_path_factory):
    return str(labelled_folder(tmp_path_factory.mktemp("eyes"), 24))


def workflow_of(overlays, output, **overrides):
    return create_workflow(
        config_file=[str(SVAE_BUNDLE / f"configs/{name}.json") for name in ("train", *overlays)],
        bundle_root=str(SVAE_BUNDLE),
        output_dir=str(output),
        **{"pretrained": False, "locator": colour_locator(), "disc_model": DISC_MODEL, **overrides},
    )


def train(*arguments, **overrides):
    return finish(workflow_of(*arguments, **overrides))


def steps_of(parser, optimizer):
    return {state["step"].item() for state in parser.get_parsed_content(optimizer).state.values()}


def model_files(folder):
    return {file.name for file in (folder / "models").iterdir()} - {
        f"{helper}.{suffix}"
        for helper in ("disc", "locator", "fovea", "quality")
        for suffix in ("pt", "onnx")
    }


@pytest.fixture(scope="module")
def trained(tmp_path_factory, eyes):
    output = tmp_path_factory.mktemp("model")
    schedule = {"gvae_epochs": 1, "epochs": 4, "warm_up_epochs": 3, "epoch_length": 50, "learning_rate": 0.01}
    train([], output, dataset_dir=eyes, unlabelled_dir=eyes, settings_changes=SMALL, **schedule)
    return output


def test_one_run_trains_both_stages_and_the_cup_depends_on_the_photo(trained):
    assert model_files(trained) == {"gvae.pt", "model.pt", "model.onnx"}
    model = Model(trained)
    model.locator, model.disc_model = colour_locator(), DISC_MODEL
    for cup in [(20, 35), (35, 20), (38, 38)]:
        mask = eye_mask(disc=(50, 50), cup=cup)
        result = model.segment(paint(mask))
        assert dice(result.cup, mask == 2) > 0.85
        assert (result.measurements.hcdr, result.vcdr) == pytest.approx(np.divide(cup, 50), abs=0.12)


def test_tensorboard_gets_the_dice_each_term_and_the_reconstructions(trained):
    events = EventAccumulator(str(trained / "logs")).Reload()
    assert events.Scalars("val_cup_dice")[-1].value > 0.8
    for tag, steps in [("gvae/kl", 50), ("gvae/cross_entropy", 50), ("svae/latent", 200), ("svae/dice", 200)]:
        assert len(events.Scalars(tag)) == steps
    assert set(events.Tags()["images"]) == {
        "gvae/image",
        "gvae/reconstruction",
        "svae/image",
        "svae/truth",
        "svae/cup",
    }


def test_each_stage_runs_alone_and_the_second_leaves_the_gvae_as_it_was(tmp_path, eyes):
    train(["gvae"], tmp_path / "first", unlabelled_dir=eyes, **BRIEF)
    assert model_files(tmp_path / "first") == {"gvae.pt"}
    parser = train([], tmp_path / "second", dataset_dir=eyes, gvae_dir=str(tmp_path / "first"), **BRIEF)
    assert model_files(tmp_path / "second") == {"gvae.pt", "model.pt", "model.onnx"}
    weights = torch.load(tmp_path / "first/models/gvae.pt", weights_only=True)
    for kept in (
        torch.load(tmp_path / "second/models/gvae.pt"),
        parser.get_parsed_content("gvae").state_dict(),
    ):
        torch.testing.assert_close(kept, weights, rtol=0, atol=0)


def test_the_shipped_gvae_can_be_used_again(tmp_path, eyes):
    train([], tmp_path, dataset_dir=eyes, gvae_dir=str(SVAE_BUNDLE), epochs=1, epoch_length=2)
    assert (tmp_path / "models/gvae.pt").read_bytes() == (SVAE_BUNDLE / "models/gvae.pt").read_bytes()


@pytest.mark.parametrize("stage", ["generate", "train"])
def test_a_run_that_stopped_in_either_stage_goes_on(tmp_path, eyes, stage):
    options = {"dataset_dir": eyes, "unlabelled_dir": eyes, **BRIEF}
    workflow = workflow_of([], tmp_path, **options)

    @workflow.parser.get_parsed_content(f"{stage}::trainer").on(Events.ITERATION_COMPLETED(once=3))
    def stop():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        workflow.run()
    with pytest.raises(RuntimeError) as refusal:
        train([], tmp_path, **options)
    assert "--resume True" in cause_of(refusal.value)

    workflow, steps = workflow_of([], tmp_path, resume=True, **options), []
    for name in ("generate", "train"):
        workflow.parser.get_parsed_content(f"{name}::trainer").add_event_handler(
            Events.ITERATION_COMPLETED, steps.append, name
        )
    workflow.run()
    assert steps == {"generate": ["generate"] * 2 + ["train"] * 4, "train": ["train"] * 2}[stage]
    assert steps_of(workflow.parser, "generate::optimizer") == steps_of(workflow.parser, "optimizer") == {4}


@pytest.mark.parametrize(("choose", "epochs_run"), [(True, 3), (False, 4)])
def test_validation_stops_a_run_and_picks_its_weights_only_when_it_may(tmp_path, eyes, choose, epochs_run):
    options = BRIEF | {"epochs": 4, "choose_by_validation": choose}
    workflow = workflow_of(["plain"], tmp_path, dataset_dir=eyes, **options)
    parsed, biases = workflow.parser.get_parsed_content, []
    evaluator, falling = parsed("validate::evaluator"), iter([0.9, 0.8, 0.7, 0.6])

    def next_score():
        biases.append(parsed("network").mean.bias.detach().clone())
        return next(falling)

    parsed("validate::key_metric::val_cup_dice").compute = next_score
    workflow.run()
    assert evaluator.state.epoch == epochs_run
    assert torch.equal(torch.load(tmp_path / "models/model.pt")["mean.bias"], biases[0 if choose else -1])


def test_the_papers_overlay_has_its_settings(tmp_path, eyes):
    paper = workflow_of(["paper"], tmp_path).parser
    assert [paper[name] * paper["epoch_length"] for name in ("gvae_epochs", "epochs")] == [20_000, 10_000]
    assert paper["batch_size"] == paper["gvae_batch_size"] == 50

    parser = train(
        ["paper"], tmp_path, dataset_dir=eyes, unlabelled_dir=eyes, gvae_epochs=2, epochs=1, epoch_length=1
    )
    first, second = (parser.get_parsed_content(name) for name in ("generate::optimizer", "optimizer"))
    assert (type(first), first.defaults["lr"], first.param_groups[0]["lr"]) == (
        torch.optim.RMSprop,
        1e-3,
        pytest.approx(1e-4),
    )
    assert (type(second), second.param_groups[0]["lr"]) == (torch.optim.Adam, 1e-4)
    output = parser.get_parsed_content("train::trainer").state.output
    assert output["maps"]["svae"]["image"].shape == (50, 3, 128, 128)
    assert set(output["losses"]) == {"cross_entropy", "kl", "latent"}
    assert output["loss"] == pytest.approx(sum(output["losses"].values()))
    dataset = parser.get_parsed_content("train::dataset")
    assert len({dataset[0]["image"].numpy().tobytes() for _ in range(150)}) == 12


@pytest.mark.parametrize(
    ("overlays", "kind", "terms"),
    [
        (["paper", "short", "plain"], "svae", {"cross_entropy", "kl"}),
        (["paper", "short", "unet"], "unet", {"cross_entropy"}),
        (["plain"], "svae", {"cross_entropy", "dice", "kl"}),
    ],
)
def test_the_baselines_need_no_unlabelled_photos(tmp_path, eyes, overlays, kind, terms):
    parser = train(overlays, tmp_path, dataset_dir=eyes, epochs=1, epoch_length=1, batch_size=4)
    assert set(parser.get_parsed_content("train::trainer").state.output["losses"]) == terms
    assert Settings.read(tmp_path).network["kind"] == kind
    assert model_files(tmp_path) == {"model.pt", "model.onnx"}


def test_the_config_has_the_ids_that_monai_requires(tmp_path, eyes):
    assert workflow_of([], tmp_path, dataset_dir=eyes, unlabelled_dir=eyes).check_properties() == []


def cause_of(error):
    """The message that the command line prints."""
    while not isinstance(error, CupdiscError):
        error = error.__cause__
    return str(error)


@pytest.mark.parametrize(
    ("folders", "cause"),
    [
        ({"unlabelled_dir": "good"}, "there are no labelled photos"),
        ({"dataset_dir": "no masks", "unlabelled_dir": "good"}, "must hold images/ and masks/"),
        ({"dataset_dir": "good"}, "there are no unlabelled photos"),
        ({"dataset_dir": "good", "unlabelled_dir": "empty"}, "there are no photos in"),
        ({"dataset_dir": "good", "unlabelled_dir": "no masks"}, "black.png: no optic disc was found"),
        ({"dataset_dir": "no cup", "unlabelled_dir": "good"}, "eye1.png has no cup"),
        ({"dataset_dir": "good", "gvae_dir": "empty"}, "there is no trained GVAE in"),
        ({"dataset_dir": "good", "gvae_dir": SVAE_BUNDLE}, "has the crop_size 128, but this run has 64"),
    ],
)
def test_what_is_missing_is_named_before_training_starts(tmp_path, folders, cause):
    labelled_folder(tmp_path / "good", 2)
    save(
        eye_mask((120, 150), (70, 60)).clip(0, 1), labelled_folder(tmp_path / "no cup", 2) / "masks/eye1.png"
    )
    save(np.zeros((99, 99, 3), np.uint8), tmp_path / "no masks/images/black.png")
    (tmp_path / "empty").mkdir()
    with pytest.raises(RuntimeError) as refusal:
        train(
            [],
            tmp_path / "out",
            **{name: str(tmp_path / folder) for name, folder in folders.items()},
            **BRIEF,
        )
    assert cause in cause_of(refusal.value)
    assert not (tmp_path / "out/checkpoints").exists()
