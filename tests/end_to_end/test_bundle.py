"""The shipped bundles, through `python -m monai.bundle` and MONAI's tools for the zoo."""

import json
import subprocess
import sys

import monai.bundle
import numpy as np
import pytest
from generated import BUNDLE, SVAE_BUNDLE, dice, read_rows, save
from PIL import Image

from cupdisc.inference.model import load_model
from cupdisc.io.discovery import find_photos
from cupdisc.study.segmenting import segment_to_folder


@pytest.fixture(params=[BUNDLE, SVAE_BUNDLE], ids=lambda bundle: bundle.name)
def bundle(request):
    return request.param


def config_of(bundle, name):
    return str(bundle / "configs" / f"{name}.json")


def run(bundle, config, *arguments):
    command = ["run", "--config_file", config_of(bundle, config), "--bundle_root", bundle, *arguments]
    return subprocess.run([sys.executable, "-m", "monai.bundle", *command], capture_output=True, text=True)


def test_inference_agrees_with_the_command_line(tmp_path, photos, bundle):
    process = run(bundle, "inference", "--dataset_dir", photos, "--output_dir", tmp_path / "bundle")
    assert process.returncode == 0, process.stderr
    segment_to_folder(load_model(bundle), find_photos(photos), tmp_path / "cli")
    tables = [read_rows(tmp_path / name / "measurements.csv") for name in ("bundle", "cli")]
    assert sum(bool(row["mask"]) for row in tables[0]) == 3
    for ours, theirs in zip(*tables, strict=True):
        assert list(ours.items())[:4] == list(theirs.items())[:4]
        if ours["mask"]:
            first, second = (
                np.asarray(Image.open(tmp_path / name / ours["mask"])) for name in ("bundle", "cli")
            )
            assert min(dice(first > 0, second > 0), dice(first == 2, second == 2)) >= 0.99


@pytest.mark.parametrize("configs", [["evaluate"], ["train", "evaluate"]])
def test_evaluation_runs_alone_or_as_an_overlay(tmp_path, retina, bundle, configs):
    save(retina, tmp_path / "images/eye.png")
    save(load_model(bundle).segment(retina).mask, tmp_path / "masks/eye.png")
    monai.bundle.run(
        config_file=[config_of(bundle, name) for name in configs],
        bundle_root=str(bundle),
        dataset_dir=str(tmp_path),
        output_dir=str(tmp_path / "out"),
    )
    summary = json.loads((tmp_path / "out/scores.json").read_text())
    assert min(summary["disc_dice"]["mean"], summary["cup_dice"]["mean"]) > 0.99


@pytest.mark.parametrize(
    ("bundle", "config", "arguments", "cause"),
    [
        (BUNDLE, "inference", [], "give the folder to read with --dataset_dir"),
        (BUNDLE, "inference", ["--dataset_dir", BUNDLE / "models"], "there are no photos in"),
        (BUNDLE, "train", ["--dataset_dir", BUNDLE / "missing"], "does not exist"),
        (BUNDLE, "train", ["--epoch", "1"], "did you mean --epochs?"),
        (SVAE_BUNDLE, "train", ["--unlabeled_dir", "photos"], "did you mean --unlabelled_dir?"),
    ],
)
def test_a_wrong_call_exits_with_2_and_one_line(tmp_path, bundle, config, arguments, cause):
    process = run(bundle, config, "--output_dir", tmp_path / "out", *arguments)
    assert process.returncode == 2
    assert cause in process.stderr.splitlines()[-1]
    assert "Traceback" not in process.stderr
    assert not (tmp_path / "out").exists()


def test_inference_has_the_ids_that_monai_requires(photos, bundle):
    workflow = monai.bundle.create_workflow(
        config_file=config_of(bundle, "inference"),
        workflow_type="infer",
        bundle_root=str(bundle),
        dataset_dir=str(photos),
    )
    assert workflow.check_properties() == []
