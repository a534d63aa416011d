import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from generated import read_rows, save
from PIL import Image

from cupdisc.cli import main


def cupdisc(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_bad_photos_get_failed_rows_and_the_batch_goes_on(tmp_path, photos, retina_result):
    result = cupdisc("segment", photos, "-o", tmp_path)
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
    assert f"vCDR {retina_result.vcdr:.2f}" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_demo_works_in_an_empty_folder(tmp_path, monkeypatch, retina_result):
    monkeypatch.chdir(tmp_path)
    assert cupdisc("demo").exit_code == 0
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
    assert not imported & {"torch", "monai", "scipy", "skimage", "matplotlib"}


def test_wrong_calls_exit_with_2_and_write_nothing(tmp_path, photos):
    (tmp_path / "empty").mkdir()
    for arguments, cause in [
        (["segment", tmp_path / "empty"], "no photos"),
        (["segment", tmp_path / "missing"], "does not exist"),
        (["segment", photos, "--model", "unknown"], "beal_odoc_uda"),
        (["segment", photos, "--model", photos], "not a model folder"),
        (["evaluate", photos], "images/ and masks/"),
    ]:
        result = cupdisc(*arguments, "-o", tmp_path / "out")
        assert (result.exit_code, cause in result.stderr) == (2, True)
    assert not (tmp_path / "out").exists()


def test_evaluate_scores_its_own_mask_as_one_and_a_failed_photo_as_zero(tmp_path, retina, retina_result):
    for name, photo in [("good.png", retina), ("black.png", retina * 0)]:
        save(photo, tmp_path / "images" / name)
        save(retina_result.mask, tmp_path / "masks" / name)
    result = cupdisc("evaluate", tmp_path, "-o", tmp_path / "out")
    summary = json.loads((tmp_path / "out/scores.json").read_text())
    assert result.exit_code == 1
    assert summary["disc_dice"] == summary["cup_dice"] == {"count": 2, "mean": 0.5, "low": 0, "high": 1}
    assert summary["disc_distance_px"]["mean"] == 0
    assert result.stdout == cupdisc("evaluate", tmp_path).stdout
