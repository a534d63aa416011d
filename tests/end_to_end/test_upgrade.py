"""Model folders and checkpoints that 0.6.0's own code made."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import monai.bundle
import numpy as np
import pytest
import torch
from generated import BUNDLE, SVAE_BUNDLE, cupdisc_command, dice, read_rows, save, write
from PIL import Image
from released import run_released

from cupdisc.inference.model import load_model
from cupdisc.inference.settings import Settings
from cupdisc.training.workflows import train

SCHEDULE = {"pretrained": False, "epochs": 2, "epoch_length": 2, "batch_size": 2, "bf16": False}
MODELS = ["beal_odoc_uda", "svae_cup_seg", "adapted"]

# One process for all, since MONAI takes seconds to import.
WITH_THE_RELEASE = """
import shutil, sys
from pathlib import Path
import cupdisc
from cupdisc.cli import main
from cupdisc.model import SHIPPED
from cupdisc.workflows import train

work, schedule = Path(sys.argv[1]), eval(sys.argv[2])
assert Path(cupdisc.__file__).is_relative_to(Path.cwd())
photos = work / "in/images"
shutil.copytree(SHIPPED, work, dirs_exist_ok=True)
main(["adapt", str(photos), "-o", str(work / "adapted"), "--steps", "2"], standalone_mode=False)
for name in ("beal_odoc_uda", "svae_cup_seg", "adapted"):
    try:
        main(["segment", str(photos), "-o", str(work / f"{name}-results"), "--model", str(work / name)])
    except SystemExit as exit:
        assert not exit.code

def stop(step):
    if step == 3:
        raise InterruptedError

for name, options in [
    ("beal_odoc_uda", {"target_dir": photos}),
    ("svae_cup_seg", {"unlabelled_dir": photos, "gvae_epochs": 1}),
]:
    options |= {"dataset_dir": work / "in", **schedule}
    train(SHIPPED / name, ["train"], work / f"{name}-finished", on_step=lambda step: None, **options)
    try:
        train(SHIPPED / name, ["train"], work / f"{name}-stopped", on_step=stop, **options)
    except InterruptedError:
        pass
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory, release_0_6, small_retina):
    work = tmp_path_factory.mktemp("stored")
    for index, photo in enumerate([small_retina, small_retina[:, ::-1], small_retina[::-1]]):
        save(photo, work / f"in/images/{index}.bmp")
        save(load_model(BUNDLE).segment(photo).mask, work / f"in/masks/{index}.png")
    run_released(release_0_6, "-c", WITH_THE_RELEASE, work, repr(SCHEDULE))
    return work


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def mask_of(results, row):
    return np.asarray(Image.open(results / row["mask"]))


@pytest.mark.parametrize("name", MODELS)
def test_an_untouched_folder_gives_the_same_masks_and_numbers(tmp_path, stored, name):
    before, results = contents(stored / name), stored / f"{name}-results"
    cupdisc_command("segment", stored / "in/images", "-o", tmp_path, "--model", stored / name)
    for old, new in zip(
        read_rows(results / "measurements.csv"), read_rows(tmp_path / "measurements.csv"), strict=True
    ):
        assert new["isnt_rule"] in ("", old.pop("isnt_rule"))  # it is empty within the noise
        assert old.items() <= new.items()
        assert np.array_equal(mask_of(results, old), mask_of(tmp_path, new))
    assert contents(stored / name) == before


@pytest.mark.parametrize("name", MODELS)
def test_an_upgraded_folder_runs_as_a_bundle_with_the_same_weights(tmp_path, stored, name):
    model = shutil.copytree(stored / name, tmp_path / "model")
    assert cupdisc_command("upgrade", model).stdout == f"{model} now has today's configs.\n"
    assert contents(model / "models") == contents(stored / name / "models")
    assert Settings.read(model) == Settings.read(stored / name)
    upgraded = contents(model)
    assert "already" in cupdisc_command("upgrade", model).stdout
    assert contents(model) == upgraded

    folders = {"bundle_root": model, "dataset_dir": stored / "in/images", "output_dir": tmp_path / "out"}
    monai.bundle.run(config_file=str(model / "configs/inference.json"), **folders)
    for row in read_rows(stored / f"{name}-results/measurements.csv"):
        old, new = (mask_of(folder, row) for folder in (stored / f"{name}-results", tmp_path / "out"))
        assert min(dice(old > 0, new > 0), dice(old == 2, new == 2)) >= 0.99


def test_a_config_that_was_edited_is_kept_and_named(tmp_path, stored):
    configs = shutil.copytree(stored / "adapted", tmp_path / "model") / "configs"
    edited = (configs / "train.json").read_bytes().replace(b'"epochs": 6', b'"epochs": 60')
    write(configs / "train.json", edited)
    write(configs / "edited/train.json", b"an earlier copy")
    write(configs / "mine.json", edited)
    write(configs / "paper.json", (configs / "paper.json").read_bytes().replace(b"\n", b"\r\n"))
    lines = cupdisc_command("upgrade", configs.parent).stdout.splitlines()
    assert contents(configs / "edited") == {
        Path("train.json"): b"an earlier copy",
        Path("train.1.json"): edited,
    }
    assert (len(lines), "train.1.json" in lines[1], "mine.json" in lines[2]) == (3, True, True)
    assert (configs / "mine.json").read_bytes() == edited
    assert (configs / "train.json").read_bytes() == (BUNDLE / "configs/train.json").read_bytes()


def test_running_its_old_configs_names_the_upgrade(tmp_path, stored):
    model = stored / "adapted"
    options = [
        "--config_file",
        model / "configs/inference.json",
        "--bundle_root",
        model,
        "--dataset_dir",
        stored / "in",
    ]
    process = subprocess.run(
        [sys.executable, "-m", "monai.bundle", "run", *options], cwd=tmp_path, capture_output=True, text=True
    )
    assert (process.returncode, process.stderr.splitlines()[-1].endswith(f"cupdisc upgrade {model}")) == (
        2,
        True,
    )


@pytest.mark.parametrize("bundle", [BUNDLE, SVAE_BUNDLE], ids=lambda bundle: bundle.name)
def test_a_stopped_run_resumes_to_the_weights_that_the_release_reaches(tmp_path, stored, bundle):
    run, photos = shutil.copytree(stored / f"{bundle.name}-stopped", tmp_path / "run"), stored / "in/images"
    assert cupdisc_command("upgrade", run).exit_code == 0
    options = {"target_dir": photos} if bundle == BUNDLE else {"unlabelled_dir": photos, "gvae_epochs": 1}
    train(bundle, ["train"], run, dataset_dir=stored / "in", **SCHEDULE, **options)
    ours, theirs = (
        torch.load(folder / "checkpoints/last.pt") for folder in (run, stored / f"{bundle.name}-finished")
    )
    assert ours["trainer"] == theirs["trainer"]
    # Adam magnifies rounding in the few weights that have no gradient.
    pairs = zip(ours["parts"]["model"].values(), theirs["parts"]["model"].values(), strict=True)
    assert (
        torch.cat([(first - second).abs().flatten() < 1e-5 for first, second in pairs]).float().mean() > 0.98
    )


def test_a_run_that_starts_in_an_old_folder_gets_todays_configs_and_that_models_scale(tmp_path, stored):
    start = stored / "beal_odoc_uda-finished"
    assert "scale" not in json.loads((start / "configs/settings.json").read_bytes())["network"]
    train(
        BUNDLE,
        ["train", "adapt", "fine_tune"],
        tmp_path,
        bundle_root=start,
        dataset_dir=stored / "in",
        steps=1,
    )
    assert Settings.read(tmp_path).network["scale"] == 1
    assert "already" in cupdisc_command("upgrade", tmp_path).stdout
