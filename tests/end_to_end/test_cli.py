import importlib.util
import json
import subprocess
import sys

import forms
import numpy as np
import pytest
from generated import cupdisc_command, read_rows, save, write
from PIL import Image
from studies import review


def test_bad_photos_get_failed_rows_and_the_batch_goes_on(tmp_path, photos, retina_result):
    result = cupdisc_command("segment", photos, "-o", tmp_path)
    rows = read_rows(tmp_path / "measurements.csv")
    assert result.exit_code == 1
    assert "5 photos: 3 ok, 0 to review, 2 failed" in result.stdout
    assert [(row["file"], row["status"], row["mask"]) for row in rows] == [
        ("a.png", "ok", "masks/a.png"),
        ("b broken.jpg", "failed", ""),
        ("c black.png", "failed", ""),
        ("more/d.JPG", "ok", "masks/more/d.png"),
        ("more/e.png", "ok", "masks/more/e.png"),
    ]
    assert np.array_equal(Image.open(tmp_path / "masks/a.png"), retina_result.mask)
    assert float(rows[0]["vcdr"]) == pytest.approx(retina_result.vcdr, abs=1e-4)


def test_the_demo_works_in_an_empty_folder(tmp_path, monkeypatch, retina_result):
    monkeypatch.chdir(tmp_path)
    assert cupdisc_command("demo").exit_code == 0
    [row] = read_rows(tmp_path / "cupdisc-demo/measurements.csv")
    assert float(row["vcdr"]) == pytest.approx(retina_result.vcdr, abs=0.03)


def test_segmenting_imports_no_heavy_library(tmp_path, photos):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "cupdisc",
        "segment",
        photos / "a.png",
        "-o",
        tmp_path,
    ]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "monai", "scipy", "skimage", "matplotlib", "nibabel", "itk", "pydicom"}


def test_wrong_calls_exit_with_2_and_write_nothing(tmp_path, photos):
    (tmp_path / "empty").mkdir()
    for arguments, cause in [
        (["segment", tmp_path / "empty"], "no photos"),
        (["segment", tmp_path / "missing"], "does not exist"),
        (["segment", photos, "--model", "unknown"], "beal_odoc_uda"),
        (["segment", photos, "--model", photos], "not a model folder"),
        (["segment", photos, "--pixel-size", "5"], "in millimetres"),
        (["evaluate", photos], "images/ and masks/"),
    ]:
        result = cupdisc_command(*arguments, "-o", tmp_path / "out")
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_evaluate_scores_its_own_mask_as_one_and_a_failed_photo_as_zero(tmp_path, retina, retina_result):
    for name, photo in [("good.png", retina), ("black.png", retina * 0)]:
        save(photo, tmp_path / "images" / name)
        save(retina_result.mask, tmp_path / "masks" / name)
    result = cupdisc_command("evaluate", tmp_path, "-o", tmp_path / "out")
    summary = json.loads((tmp_path / "out/scores.json").read_text())
    assert result.exit_code == 1
    assert summary["disc_dice"] == summary["cup_dice"] == {"count": 2, "mean": 0.5, "low": 0, "high": 1}
    assert summary["disc_distance_px"]["mean"] == 0
    assert result.stdout == cupdisc_command("evaluate", tmp_path).stdout


def test_evaluate_names_every_bad_mask_before_it_writes_anything(tmp_path, small_retina):
    for name in ("a.png", "b.png"):
        save(small_retina, tmp_path / "images" / name)
        save(np.eye(40, dtype=np.uint8), tmp_path / "masks" / name)
    result = cupdisc_command("evaluate", tmp_path, "-o", tmp_path / "out")
    assert (result.exit_code, result.stderr.count(".png is 40x40 pixels")) == (2, 2)
    assert not (tmp_path / "out").exists()


def test_an_option_counts_for_more_than_dicom_and_dicom_for_more_than_the_picture(tmp_path, small_retina):
    save(small_retina, tmp_path / "in/a.png")
    write(tmp_path / "in/b", forms.dicom(small_retina, ImageLaterality="R", PixelSpacing=[0.02, 0.02]))
    write(tmp_path / "in/c", forms.dicom(small_retina, PixelSpacing=[0.2646, 0.2646]))  # 96 dots an inch

    def sides_and_sizes(*options):
        cupdisc_command("segment", tmp_path / "in", "-o", tmp_path / "out", *options)
        return [
            (row["eye"], round(float(row["disc_height_mm"] or 0) / int(row["disc_height_px"]), 4))
            for row in read_rows(tmp_path / "out/measurements.csv")
        ]

    assert sides_and_sizes() == [("left", 0), ("right", 0.02), ("left", 0)]
    assert sides_and_sizes("--eye", "left", "--pixel-size", "0.01") == [("left", 0.01)] * 3


def test_without_the_extra_label_says_what_to_install(photos, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    result = cupdisc_command("label", photos)
    assert (result.exit_code, "[label]" in result.stderr) == (2, True)


def test_evaluate_never_replaces_its_truth(tmp_path, small_retina):
    save(small_retina, tmp_path / "images/a.png")
    cupdisc_command("segment", tmp_path / "images", "-o", tmp_path)
    truth = (tmp_path / "masks/a.png").read_bytes()
    result = cupdisc_command("evaluate", tmp_path, "-o", tmp_path, "--model", "svae_cup_seg")
    assert (
        result.exit_code,
        "holds the truth" in result.stderr,
        (tmp_path / "masks/a.png").read_bytes(),
    ) == (2, True, truth)


def test_a_photo_that_a_person_has_settled_does_not_fail_a_run_and_the_next_step_is_named(tmp_path, photos):
    out = tmp_path / "my out"
    assert cupdisc_command("segment", photos / "c black.png", "-o", out).exit_code == 1
    review(out, "c black.png", verdict="rejected")
    result = cupdisc_command("segment", photos / "c black.png", "-o", out)
    assert (result.exit_code, result.stdout.endswith(f"cupdisc review '{out}'\n")) == (0, True)


@pytest.mark.parametrize("command", [["review"], ["remove", "a.png"]])
def test_a_folder_without_results_is_refused_and_left_alone(tmp_path, command):
    result = cupdisc_command(command[0], tmp_path, *command[1:])
    assert (result.exit_code, "not a results folder" in result.stderr, list(tmp_path.iterdir())) == (
        2,
        True,
        [],
    )
