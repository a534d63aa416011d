"""A folder as a clinic has it, through each interface."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import forms
import monai.bundle
import numpy as np
import pytest
import torch
from generated import BUNDLE, SVAE_BUNDLE, cupdisc_command, dice, read_rows, save, write
from PIL import Image
from studies import mask_of, with_cup

from cupdisc.inference.model import load_model
from cupdisc.inference.settings import Settings
from cupdisc.study.batch import Batch

FORMS = forms.LOSSLESS | forms.LOSSY


@pytest.fixture(scope="module")
def every_form(tmp_path_factory, small_retina):
    folder = tmp_path_factory.mktemp("forms")
    for name, encode in FORMS.items():
        write(folder / "día 1" / name, encode(small_retina))
    for litter in ("Thumbs.db", "día 1/._plain.bmp", ".DS_Store"):
        write(folder / litter, b"litter")
    return folder


@pytest.fixture
def clinic(tmp_path, small_retina):
    for index in range(6):
        save(np.roll(small_retina, 9 * index, axis=0), tmp_path / "in" / f"{index}.bmp")
    return tmp_path / "in"


def run_bundle(bundle, photos, output, **options):
    options |= {"bundle_root": bundle, "dataset_dir": photos, "output_dir": output}
    workflow = monai.bundle.create_workflow(config_file=str(bundle / "configs/inference.json"), **options)
    workflow.run()


def done_again(photos, output, *options):
    """The photos whose previews another run writes."""
    for preview in output.glob("previews/*.jpg"):
        os.utime(preview, (0, 0))
    cupdisc_command("segment", photos, "-o", output, *options)
    return sorted(preview.stem for preview in output.glob("previews/*.jpg") if preview.stat().st_mtime)


@pytest.mark.parametrize("bundle", [None, BUNDLE, SVAE_BUNDLE], ids=["command", "beal", "svae"])
def test_every_form_gives_the_clean_files_result_and_nothing_of_the_patient(
    tmp_path, every_form, small_retina, bundle
):
    if bundle:
        run_bundle(bundle, every_form, tmp_path)
    else:
        assert cupdisc_command("segment", every_form, "-o", tmp_path).exit_code == 0
    clean = load_model(bundle or BUNDLE).segment(small_retina)
    rows = read_rows(tmp_path / "measurements.csv")
    assert sorted(row["file"] for row in rows) == sorted(f"día 1/{name}" for name in FORMS)
    assert len({row["mask"].lower() for row in rows}) == len(FORMS)
    for row in rows:
        mask = np.asarray(Image.open(tmp_path / row["mask"]))
        least = 0.98 if Path(row["file"]).name in forms.LOSSLESS else 0.85
        assert min(dice(mask > 0, clean.disc), dice(mask == 2, clean.cup)) >= least, row["file"]
        assert (row["status"], row["eye"]) == ("ok", "left"), row["file"]
    written = b"".join(file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
    assert [value for value in forms.PATIENT.values() if value[:7].encode() in written] == []


def test_only_what_is_new_or_changed_is_done_again(clinic, small_retina):
    output = clinic / "out"
    assert len(done_again(clinic, output)) == 6
    assert done_again(clinic, output) == []
    before, mask = (clinic / "1.bmp").stat(), (output / "masks/4.png").read_bytes()
    save(small_retina[:, ::-1], clinic / "1.bmp")
    os.utime(clinic / "1.bmp", ns=(before.st_atime_ns, before.st_mtime_ns))  # the same size and date
    save(small_retina[1:], clinic / "2a.bmp")
    (clinic / "3.bmp").unlink()
    (output / "masks/4.png").unlink()
    assert done_again(clinic, output) == ["1", "2a"]
    assert (output / "masks/4.png").read_bytes() == mask
    rows = read_rows(output / "measurements.csv")
    assert [row["file"][:-4] + row["eye"][0] for row in rows] == ["0l", "1r", "2l", "2al", "3l", "4l", "5l"]


def test_another_model_or_option_does_every_photo_again(tmp_path, clinic):
    model = shutil.copytree(BUNDLE, tmp_path / "model")
    options = [clinic, tmp_path / "out", "--model", model]
    done_again(*options)
    shutil.copyfile(BUNDLE / "models/model.onnx", model / "models/model.onnx")
    assert done_again(*options) == []
    Settings.read(model).updated({"cup_offset": 0.02}).write(model)
    assert len(done_again(*options)) == 6
    assert len(done_again(*options, "--eye", "right")) == 6


@pytest.mark.parametrize("bundle", [BUNDLE, SVAE_BUNDLE], ids=["beal", "svae"])
def test_a_bundle_adds_to_the_commands_folder_and_keeps_a_correction(tmp_path, clinic, bundle):
    cupdisc_command("segment", clinic / "0.bmp", clinic / "1.bmp", "-o", out := tmp_path / "out")
    save(edited := with_cup(mask_of(out, "0.bmp"), 60), out / "masks/0.png")
    (clinic / "1.bmp").unlink()
    run_bundle(bundle, clinic, out)
    rows = read_rows(out / "measurements.csv")
    assert [row["outlined_by"] for row in rows] == ["person", *["model"] * 5]
    assert rows[-1]["model"] == load_model(bundle).name
    assert np.array_equal(mask_of(out, "0.bmp"), edited)
    assert (b"5.bmp" in (out / "report.html").read_bytes(), (out / "previews/5.jpg").is_file()) == (
        True,
        True,
    )


def test_a_killed_batch_keeps_its_rows_and_goes_on_to_the_same_table(tmp_path, clinic):
    for index in range(24):
        write(clinic / f"more{index}.bmp", (clinic / f"{index % 6}.bmp").read_bytes() + bytes(index + 1))
    table = tmp_path / "out/measurements.csv"
    with subprocess.Popen(
        [sys.executable, "-m", "cupdisc", "segment", clinic, "-o", table.parent]
    ) as process:
        while process.poll() is None and not (table.exists() and len(read_rows(table)) >= 2):
            time.sleep(0.005)
        process.kill()
    kept = read_rows(table)
    assert 2 <= len(kept) < 30
    assert not {row["file"][:-4] for row in kept} & set(done_again(clinic, table.parent))
    cupdisc_command("segment", clinic, "-o", tmp_path / "whole")
    assert table.read_bytes() == (tmp_path / "whole/measurements.csv").read_bytes()


def test_an_interrupted_bundle_goes_on(tmp_path, clinic, monkeypatch):
    saved, prepare = [], Batch.prepare

    def interrupt_once(batch, name, *others):
        saved.append(name)
        if len(saved) == 4:
            raise KeyboardInterrupt
        return prepare(batch, name, *others)

    monkeypatch.setattr(Batch, "prepare", interrupt_once)
    with pytest.raises(KeyboardInterrupt):
        run_bundle(BUNDLE, clinic, tmp_path / "out", eye="right")
    run_bundle(BUNDLE, clinic, tmp_path / "out", eye="right")
    assert "".join(name[0] for name in saved) == "0123345"
    rows = read_rows(tmp_path / "out/measurements.csv")
    assert [(row["file"], row["eye"]) for row in rows] == [(f"{index}.bmp", "right") for index in range(6)]


def test_a_full_disk_is_explained_and_leaves_only_whole_rows(tmp_path, clinic):
    resource = pytest.importorskip("resource")
    for index in range(24):
        write(clinic / f"more{index}.bmp", (clinic / "0.bmp").read_bytes() + bytes(index + 1))
    process = subprocess.run(
        [sys.executable, "-B", "-m", "cupdisc", "segment", clinic, "-o", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert (process.returncode, "is full" in process.stderr, "Traceback" in process.stderr) == (
        2,
        True,
        False,
    )
    kept = read_rows(tmp_path / "out/measurements.csv")
    assert 0 < len(kept) < 30
    assert 29 <= len(kept) + len(done_again(clinic, tmp_path / "out")) <= 30  # one may lack only its row
    assert [row for row in read_rows(tmp_path / "out/measurements.csv") if row in kept] == kept


def test_weights_with_pickled_code_are_refused_and_not_run(tmp_path, clinic):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    model = shutil.copytree(BUNDLE, tmp_path / "model")
    torch.save({"model": MakesAFolder()}, model / "models/model.pt")
    with pytest.raises(Exception, match="evaluator") as error:
        run_bundle(model, clinic, tmp_path / "out")
    assert "Weights only load failed" in str(error.value.__cause__)
    assert not (tmp_path / "ran").exists()
