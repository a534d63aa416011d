"""Both bundles' training, when it is killed, repeated, diverges, or runs in two processes."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from generated import BUNDLE, SMALL, SVAE_BUNDLE, colour_locator, labelled_folder
from ignite.engine import Engine
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from cupdisc.core.errors import CupdiscError
from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.inference.model import Model
from cupdisc.io.cases import Case
from cupdisc.training.workflows import train
from custom_networks.data.datalists import labelled_list, train_and_val
from custom_networks.handlers import FiniteHandler, checkpoints

SCHEDULE = {"pretrained": False, "epochs": 3, "epoch_length": 4, "warm_up_epochs": 1, "batch_size": 3}
SMALL_SVAE = {"network": {"encoder": "plain"}}
TESTS = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def eyes(tmp_path_factory):
    return labelled_folder(tmp_path_factory.mktemp("eyes"), 10)


def options_of(bundle, eyes):
    if bundle == BUNDLE:
        return SCHEDULE | {"dataset_dir": str(eyes), "target_dir": str(eyes), "settings_changes": SMALL}
    small = {
        "settings_changes": SMALL_SVAE,
        "gvae_epochs": 2,
        "gvae_batch_size": 3,
        "unlabelled_batch_size": 2,
    }
    return SCHEDULE | {"dataset_dir": str(eyes), "unlabelled_dir": str(eyes), **small}


def run_here(bundle, eyes, output, configs=("train",), **overrides):
    train(bundle, configs, output, locator=colour_locator(), **options_of(bundle, eyes) | overrides)
    return torch.load(output / checkpoints.LAST_CHECKPOINT, weights_only=True)["parts"]["model"]


def start_process(launcher, bundle, configs, eyes, output, **overrides):
    imports = output.with_name("imports.json")
    imports.write_text('{"+imports": ["$import generated", "$import ignite", "$import time"]}')
    options = {
        "config_file": [*(str(bundle / f"configs/{name}.json") for name in configs), str(imports)],
        "bundle_root": str(bundle),
        "output_dir": str(output),
        "locator": "$generated.colour_locator()",
        **options_of(bundle, eyes),
        **overrides,
    }
    arguments = [f"--{name}={value!r}" for name, value in options.items()]
    return subprocess.Popen(
        [sys.executable, *launcher, "-m", "monai.bundle", "run", *arguments],
        env=os.environ | {"PYTHONPATH": str(TESTS)},
    )


def same(first, second):
    return all(torch.equal(first[name], second[name]) for name in first)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, eyes):
    return run_here(BUNDLE, eyes, tmp_path_factory.mktemp("unbroken"))


def test_a_killed_run_resumes_to_the_weights_of_an_unbroken_one(tmp_path, eyes, unbroken):
    # The run hangs in its last epoch, so that the kill cannot come too late.
    wait = f"lambda: (open({str(tmp_path / 'waiting')!r}, 'w').close(), time.sleep(300))"
    hang = f"$@train::trainer.on(ignite.engine.Events.ITERATION_COMPLETED(once=10))({wait})"
    output = tmp_path / "run"
    process = start_process([], BUNDLE, ["train"], eyes, output, **{"run::0": hang})
    try:
        while not (tmp_path / "waiting").exists():
            assert process.poll() is None
            time.sleep(0.05)
    finally:
        process.kill()
        process.wait()
    assert not (output / "models/model.onnx").exists()
    steps = []
    assert same(run_here(BUNDLE, eyes, output, on_step=steps.append), unbroken)
    assert steps == [9, 10, 11, 12]
    assert (output / "models/model.onnx").is_file()


def test_another_seed_gives_other_weights(tmp_path, eyes, unbroken):
    assert not same(run_here(BUNDLE, eyes, tmp_path, seed=1), unbroken)


def test_the_svae_repeats_across_an_interruption(tmp_path, eyes):
    def interrupt(step):
        if step == 10:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_here(SVAE_BUNDLE, eyes, tmp_path / "broken", on_step=interrupt)
    steps = []
    resumed, unbroken = (
        run_here(SVAE_BUNDLE, eyes, tmp_path / name, on_step=steps.append) for name in ("broken", "unbroken")
    )
    assert steps == [*range(9, 13), *range(1, 13)]
    assert same(resumed, unbroken)


def test_beal_from_the_baselines_warm_up_equals_beal_from_the_start(tmp_path, eyes, unbroken):
    baseline = run_here(BUNDLE, eyes, tmp_path, ["train", "baseline"], keep_epoch=1)
    assert not same(baseline, unbroken)
    (tmp_path / checkpoints.KEPT_CHECKPOINT).replace(tmp_path / checkpoints.LAST_CHECKPOINT)
    assert same(run_here(BUNDLE, eyes, tmp_path), unbroken)


def test_a_save_that_fails_halfway_leaves_the_last_checkpoint_whole(tmp_path, eyes, monkeypatch):
    def fill_the_disk(content, stream):
        stream.write(b"half")
        raise OSError("No space left on device")

    def fail_in_second_epoch(step):
        if step == 5:
            monkeypatch.setattr(torch, "save", fill_the_disk)

    with pytest.raises(OSError, match="No space"):
        run_here(BUNDLE, eyes, tmp_path, on_step=fail_in_second_epoch)
    checkpoint = torch.load(tmp_path / checkpoints.LAST_CHECKPOINT, weights_only=True)
    assert checkpoint["trainer"]["iteration"] == 4
    assert same(checkpoint["parts"]["model"], torch.load(tmp_path / "models/model.pt", weights_only=True))


@pytest.mark.parametrize("bundle", [BUNDLE, SVAE_BUNDLE], ids=lambda bundle: bundle.name)
def test_a_loss_that_is_not_finite_stops_the_run_before_it_saves(tmp_path, eyes, bundle):
    with pytest.raises(CupdiscError, match=r"stopped at step \d, since the loss is (nan|inf)"):
        run_here(bundle, eyes, tmp_path, learning_rate=1e30)
    assert not (tmp_path / "models/model.pt").exists()


def test_weights_spoiled_by_an_epochs_last_step_stop_the_run():
    engine = Engine(lambda engine, batch: {"loss": 0.5})
    engine.network = torch.nn.Linear(1, 1)
    FiniteHandler().attach(engine)
    engine.run([0])
    engine.network.bias.data.fill_(torch.inf)
    with pytest.raises(CupdiscError, match="a weight is not finite"):
        engine.run([0])


@pytest.mark.parametrize("bundle", [BUNDLE, SVAE_BUNDLE], ids=lambda bundle: bundle.name)
def test_two_processes_train_one_network_and_score_every_val_photo_once(tmp_path, eyes, bundle, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launcher = [
        "-m",
        "torch.distributed.run",
        "--nproc_per_node=2",
        "--master_addr=127.0.0.1",
        f"--master_port={port}",
    ]
    output = tmp_path / "run"
    state = "{'weights': @network.state_dict(), 'batch': @train::trainer.state.batch['image']}"
    save_own = f"$torch.save({state}, {str(tmp_path)!r} + '/' + str(distributed.rank()))"
    overrides = {
        "val_share": 0.3,
        "val_interval": 3,
        "epoch_length": 15,
        "learning_rate": 0.01,
        "finalize::0": save_own,
    }
    assert start_process(launcher, bundle, ["train", "multi_gpu"], eyes, output, **overrides).wait() == 0

    first, second = (torch.load(tmp_path / rank, weights_only=True) for rank in "01")
    assert not torch.equal(first["batch"], second["batch"])
    assert same(first["weights"], second["weights"])
    assert same(first["weights"], torch.load(output / "models/model.pt", weights_only=True))

    model = Model(output)
    model.locator = colour_locator()
    val = train_and_val(labelled_list(eyes), splits=None, val_share=0.3, seed=0)["val"]
    scores = evaluate_cases(model, [Case(each["name"], each["image"], each["truth"]) for each in val])
    [logged] = EventAccumulator(str(output / "logs")).Reload().Scalars("val_cup_dice")
    assert len(val) == 3
    assert logged.value == pytest.approx(scores.estimates["cup_dice"].mean, abs=0.001)
    assert logged.value > 0.3
