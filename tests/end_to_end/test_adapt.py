"""`cupdisc adapt` on painted eyes, from a small model that has learned them."""

import re
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from click.testing import CliRunner
from generated import BUNDLE, colour_locator, finish, labelled_folder, read_rows, save, write
from monai.bundle import create_workflow
from PIL import Image

from cupdisc.cli import main
from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.inference.locator import Locator
from cupdisc.inference.model import Model
from cupdisc.inference.settings import Settings
from cupdisc.io.cases import find_cases
from cupdisc.training.adaptation import job, learning


@pytest.fixture(autouse=True)
def painted_eyes_are_found(monkeypatch):
    monkeypatch.setattr(Locator, "of_bundle", lambda folder: colour_locator())


@pytest.fixture
def start(trained):
    """The model to start from, which no test may change."""
    before = contents(trained)
    yield trained
    assert contents(trained) == before


@pytest.fixture(scope="module")
def camera(tmp_path_factory):
    folder = labelled_folder(tmp_path_factory.mktemp("camera"), 6, seed=1)
    (folder / "images/broken.jpg").write_text("not a photo")
    (folder / "images/eye0.png").rename(folder / "images/<b>$eye @0.png")
    return folder


@pytest.fixture(scope="module")
def unseen(tmp_path_factory):
    return labelled_folder(tmp_path_factory.mktemp("unseen"), 8, seed=2)


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def adapt(photos, output, start, *options):
    return CliRunner().invoke(
        main, list(map(str, ["adapt", photos, "-o", output, "--model", start, *options]))
    )


def dice_of(model, labelled):
    estimates = evaluate_cases(Model(model), find_cases(labelled)).estimates
    return np.array([estimates["disc_dice"].mean, estimates["cup_dice"].mean])


def redrawn(labelled, redraw):
    for file in (labelled / "masks").iterdir():
        save(redraw(np.array(Image.open(file))), file)
    return labelled


def tighter_disc(mask):
    disc = cv2.erode((mask > 0).astype(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7)))
    return mask * disc


def weights_of(model):
    return torch.load(model / "models/model.pt", weights_only=True)["mask_branch.2.weight"]


def test_photos_alone_give_a_whole_bundle_that_is_as_good_and_names_no_photo(tmp_path, camera, start, unseen):
    model = tmp_path / "mine"
    result = adapt(camera, model, start, "--steps", 12)
    assert result.exit_code == 0, result.output
    assert "1 of 7 photos" in result.stdout
    assert re.search(r"100%.* left", result.stderr)
    assert not torch.equal(weights_of(model), weights_of(start))
    assert dice_of(model, unseen) == pytest.approx(dice_of(start, unseen), abs=0.015)

    assert {file.name for file in tmp_path.iterdir()} == {"mine", "mine.adaptation.html"}
    assert set(contents(model)) == set(contents(BUNDLE)) ^ {
        Path("docs/example.jpg"),
        Path("docs/findings.json"),
    }
    assert not any(b"eye1.png" in each or bytes(camera) in each for each in contents(model).values())
    page = (tmp_path / "mine.adaptation.html").read_text(encoding="utf-8")
    assert page.count('<polygon class="cup"') == 2 * 6
    assert "&lt;b&gt;$eye @0.png" in page


def test_a_source_adapts_with_beal(tmp_path, camera, eyes, start, unseen, monkeypatch):
    judged = []
    monkeypatch.setattr(
        "custom_networks.engines.beal.adversarial_loss",
        lambda logits: judged.append(len(logits)) or logits.mean(),
    )
    result = adapt(camera, tmp_path / "mine", start, "--source", eyes, "--steps", 3)
    assert "by BEAL from 24 labelled" in result.stdout
    assert judged == [4] * 2 * 3
    assert dice_of(tmp_path / "mine", unseen) == pytest.approx(dice_of(start, unseen), abs=0.04)


def test_five_outlines_teach_a_tighter_disc_and_predict_the_gain(tmp_path, camera, start, monkeypatch):
    monkeypatch.setattr(learning, "default_steps", lambda *overlay, **options: 1)
    clinic, later = (redrawn(labelled_folder(tmp_path / str(n), n, seed=n), tighter_disc) for n in (5, 8))
    (clinic / "patients.csv").write_text(
        "file,patient\n" + "".join(f"eye{n}.png,{min(n, 3)}\n" for n in range(5))
    )
    model = tmp_path / "mine"
    result = adapt(camera, model, start, "--labelled", clinic, "--steps", 0)
    assert "of 4 patients, in 4 folds" in result.stdout
    assert re.search(r"size correction .* chosen", result.stdout)
    disc_gain, cup_gain = dice_of(model, later) - dice_of(start, later)
    assert disc_gain > 0.06
    assert cup_gain > -0.01
    assert float(re.search(r"gain in Dice: disc (\S+)", result.stdout)[1]) == pytest.approx(
        disc_gain, abs=0.02
    )

    # The bundle's own inference moves the outlines as the command line does.
    CliRunner().invoke(
        main, ["segment", str(later / "images"), "-o", str(tmp_path / "a"), "--model", str(model)]
    )
    options = {
        "bundle_root": str(model),
        "dataset_dir": str(later / "images"),
        "output_dir": str(tmp_path / "b"),
    }
    finish(create_workflow(config_file=str(model / "configs/inference.json"), **options))
    first, second = (
        [float(row["disc_height_px"]) for row in read_rows(tmp_path / each / "measurements.csv")]
        for each in "ab"
    )
    assert first == pytest.approx(second, abs=1)


def test_masks_of_the_disc_alone_leave_the_cup_alone(tmp_path, camera, start):
    clinic = redrawn(labelled_folder(tmp_path / "clinic", 5), lambda mask: np.minimum(tighter_disc(mask), 1))
    result = adapt(camera, tmp_path / "mine", start, "--labelled", clinic, "--steps", 0)
    assert "fine-tuning" not in result.stdout
    settings = Settings.read(tmp_path / "mine")
    assert (settings.disc_offset, settings.cup_offset) == (pytest.approx(-0.05, abs=0.015), 0)
    assert torch.equal(weights_of(tmp_path / "mine"), weights_of(start))


def test_an_interrupted_run_keeps_the_old_model_and_goes_on_to_the_same_result(
    tmp_path, camera, start, monkeypatch
):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    model = shutil.copytree(BUNDLE, tmp_path / "mine")
    assert "--overwrite" in adapt(camera, model, start).stderr
    with monkeypatch.context() as patch:
        patch.setattr("custom_networks.model_folder._export", interrupt)
        assert adapt(camera, model, start, "--steps", 2, "--overwrite").exit_code == 1
    assert contents(model) == contents(BUNDLE)
    assert "Going on" in adapt(camera, model, start, "--steps", 2, "--overwrite").stdout
    adapt(camera, tmp_path / "unbroken", start, "--steps", 2)
    assert torch.equal(weights_of(model), weights_of(tmp_path / "unbroken"))
    assert Settings.read(model) == Settings.read(tmp_path / "unbroken")


def test_overwriting_a_model_keeps_the_other_files_in_its_folder(tmp_path, camera, start):
    model = shutil.copytree(BUNDLE, tmp_path / "mine")
    mine = ["notes.txt", "labels/a.png", "models/earlier.pt", "configs/mine.json", "logs/mine.txt"]
    for name in [*mine, "checkpoints/last.pt", "configs/train.json"]:
        write(model / name, name.encode())
    assert adapt(camera, model, start, "--steps", 1, "--overwrite").exit_code == 0
    assert [(model / name).read_text() for name in mine] == mine
    assert (model / "configs/edited/train.json").read_text() == "configs/train.json"
    assert (Settings.read(model).crop_size, (model / "checkpoints").exists()) == (
        Settings.read(start).crop_size,
        False,
    )


def test_a_model_folder_without_the_adapting_configs_or_offsets_adapts(tmp_path, camera, start):
    old = shutil.copytree(start, tmp_path / "old")
    for name in ("adapt", "self_train", "fine_tune"):
        (old / f"configs/{name}.json").unlink()
    settings = old / "configs/settings.json"
    settings.write_text(re.sub(r',\s*"\w+_offset": 0.0', "", settings.read_text()))
    assert "offset" not in settings.read_text()
    assert adapt(camera, tmp_path / "mine", old, "--steps", 1).exit_code == 0
    assert (tmp_path / "mine/configs/self_train.json").is_file()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("{camera} -o {start} --overwrite", "the one to start from"),
        ("{camera} -o {start}/inside", "the one to start from"),
        ("{camera} -o {shipped} --overwrite", "a shipped model"),
        ("{camera} -o {four} --overwrite", "is no model"),
        ("{holder}/photos -o {holder} --overwrite", "holds files that this run reads"),
        ("{camera} -o {new} --model svae_cup_seg", "outlines only the cup"),
        ("{new} -o {new}", "does not exist"),
        ("{camera} -o {new} --labelled {four}", "at least 5 outlined photos"),
        ("{camera} -o {new} --labelled {bad}", "eye1.png is 10x10 pixels"),
        ("{camera} -o {new} --labelled {eyes} --source {eyes}", "share photos"),
        ("{camera} -o {new} --steps 0", "needs --labelled"),
    ],
)
def test_a_wrong_call_is_refused_before_any_work(
    tmp_path, camera, eyes, start, monkeypatch, arguments, message
):
    monkeypatch.setattr(job, "adapt", None)
    save(np.eye(10, dtype=np.uint8), labelled_folder(tmp_path / "bad", 5) / "masks/eye1.png")
    labelled_folder(tmp_path / "four", 4)
    shutil.copytree(start / "configs", labelled_folder(tmp_path / "holder/photos", 1).parent / "configs")
    before = contents(tmp_path)
    paths = {name: tmp_path / name for name in ("new", "four", "bad", "holder")}
    paths |= {"camera": camera, "start": start, "eyes": eyes, "shipped": BUNDLE}
    words = [word.format(**paths) for word in arguments.split()]
    result = CliRunner().invoke(main, ["adapt", "--model", str(start), *words])
    assert (result.exit_code, contents(tmp_path)) == (2, before)
    assert message in result.stderr


def test_photos_without_a_disc_make_no_model(tmp_path, start):
    save(np.zeros((100, 100, 3), np.uint8), tmp_path / "photos/black.png")
    result = adapt(tmp_path / "photos", tmp_path / "mine", start)
    assert (result.exit_code, [file.name for file in tmp_path.iterdir()]) == (2, ["photos"])
    assert "no optic disc" in result.stderr
