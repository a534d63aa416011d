"""The archives of `cupdisc export`, where only the packages in their metadata are installed."""

import io
import json
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from generated import BUNDLE, SVAE_BUNDLE, cupdisc_command, dice, path_in, read_rows, save, write
from isolated import environment_with, run
from monai.apps import download_url
from monai.bundle import ConfigParser, download, verify_metadata
from PIL import Image

from cupdisc.inference.model import load_model
from cupdisc.inference.runtime import network_input
from cupdisc.inference.settings import Settings

# One process for all, since MONAI takes seconds to import.
AS_A_ZOO_USER = """
import importlib.metadata, sys
from pathlib import Path
import monai.bundle, torch

work, options = Path(sys.argv[1]), eval(sys.argv[2])
assert "cupdisc" not in {each.name for each in importlib.metadata.distributions()}
network = monai.bundle.load(Path.cwd().name, bundle_dir="..", device="cpu")
with torch.no_grad():
    torch.save(network.eval()(torch.load(work / "input.pt")), work / "output.pt")
inference, photos = "configs/inference.json", work / "in"
common = {"net_id": "network_def", "meta_file": "configs/metadata.json", "config_file": inference}
monai.bundle.verify_net_in_out(**common, device="cpu", n=4)
monai.bundle.ckpt_export(**common, filepath=str(work / "model.ts"), ckpt_file="models/model.pt")
monai.bundle.run(config_file=inference, dataset_dir=photos / "images", output_dir=work / "out")
monai.bundle.run(config_file="configs/train.json", dataset_dir=photos, output_dir=work / "run", **options)
assert Path(sys.modules["cupdisc"].__file__).resolve().is_relative_to(Path.cwd())
"""


def export(model, folder, *options):
    result = cupdisc_command("export", model, "-o", folder, *options)
    assert result.exit_code == 0, result.stderr
    return Path(result.stdout.strip())


def contents(archive):
    """Every file's bytes by name, with those inside the weights and the TorchScript."""
    with zipfile.ZipFile(archive) as opened:
        files = {name: opened.read(name) for name in opened.namelist()}
    for name in [name for name in files if name.endswith((".pt", ".ts"))]:
        files |= {f"{name}/{inner}": data for inner, data in contents(io.BytesIO(files[name])).items()}
    return files


@pytest.fixture(scope="module", params=[BUNDLE, SVAE_BUNDLE], ids=lambda bundle: bundle.name)
def installed(request, tmp_path_factory):
    folder, name = tmp_path_factory.mktemp("zoo"), request.param.name
    archive = export(name, folder / "archives")
    version = json.loads((request.param / "configs/metadata.json").read_bytes())["version"]
    assert archive.name == f"{name}_v{version}.zip"
    download(name=name, url=archive.as_uri(), bundle_dir=folder, progress=False)
    return folder / name


def test_it_keeps_the_zoos_rules_on_files_and_ids(installed):
    for file in (
        "LICENSE",
        "docs/README.md",
        "docs/data_license.txt",
        "models/model.pt",
        "models/model.onnx",
    ):
        assert (installed / file).stat().st_size
    assert max(file.stat().st_size for file in installed.rglob("*")) <= 25_000_000
    metadata = json.loads((installed / "configs/metadata.json").read_bytes())
    assert metadata["version"] in metadata["changelog"]
    ids = {
        "inference": "dataset#data evaluator inferer preprocessing postprocessing",
        "train": "val_interval network train#trainer#max_epochs train#dataset#data train#inferer "
        "train#handlers train#preprocessing validate#evaluator validate#handlers validate#dataset#data "
        "validate#inferer validate#key_metric validate#postprocessing",
    }
    for config, names in ids.items():
        parser = ConfigParser(ConfigParser.load_config_file(installed / f"configs/{config}.json"))
        names += " bundle_root device dataset_dir output_dir network_def"
        assert [name for name in names.split() if name not in parser] == []


def test_its_metadata_follows_monais_schema(installed):
    schema = path_in("CUPDISC_META_SCHEMA")
    verify_metadata(meta_file=str(installed / "configs/metadata.json"), filepath=str(schema))


def test_it_loads_verifies_exports_infers_and_trains_without_this_project(tmp_path, installed, small_retina):
    metadata = json.loads((installed / "configs/metadata.json").read_bytes())
    python = environment_with(
        tmp_path / "venv", ["monai", "torch", "numpy", *metadata["required_packages_version"]]
    )
    model = load_model(installed.name)
    expected = model.segment(small_retina).mask
    for name in ("a", "b"):
        save(small_retina, tmp_path / f"in/images/{name}.bmp")
        save(expected, tmp_path / f"in/masks/{name}.png")
    crop = np.asarray(Image.fromarray(small_retina[140:300, 30:190]).resize((model.settings.crop_size,) * 2))
    torch.save(image := torch.from_numpy(network_input(crop))[None], tmp_path / "input.pt")
    options = {"epochs": 1, "epoch_length": 2, "batch_size": 2, "pretrained": False}
    if model.disc_model:
        options |= {"gvae_epochs": 1, "unlabelled_dir": str(tmp_path / "in")}

    run(python, "-c", AS_A_ZOO_USER, tmp_path, repr(options), cwd=installed)

    with torch.no_grad():
        scripted = [
            torch.jit.load(file)(image) for file in (installed / "models/model.ts", tmp_path / "model.ts")
        ]
    for [logits] in [torch.load(tmp_path / "output.pt"), *scripted]:
        np.testing.assert_allclose(logits, model.network(crop), atol=0.01)
    mask = np.asarray(Image.open(tmp_path / "out" / read_rows(tmp_path / "out/measurements.csv")[0]["mask"]))
    assert min(dice(mask > 0, expected > 0), dice(mask == 2, expected == 2)) >= 0.99
    assert np.isfinite(load_model(tmp_path / "run").network(crop)).all()


def test_a_users_model_passes_on_nothing_but_its_weights_and_settings(tmp_path, trained, eyes):
    model = shutil.copytree(trained, tmp_path / "mine")
    for name in ("docs/smith.jpg", "models/smith.txt", "configs/smith.json"):
        write(model / name, b"smith")
    files = contents(export(model, tmp_path))
    secrets = [
        b"smith",
        b"eye1.png",
        bytes(eyes),
        bytes(tmp_path),
        bytes(BUNDLE.parents[1]),
        sys.prefix.encode(),
    ]
    assert [
        name for name, data in files.items() if any(each in name.encode() + data for each in secrets)
    ] == []
    assert [
        name
        for name in files
        if name.endswith((".jpg", ".png")) or "/logs/" in name or "checkpoints/" in name
    ] == []
    assert files["mine/models/model.onnx"] == (model / "models/model.onnx").read_bytes()
    assert json.loads(files["mine/configs/settings.json"])["crop_size"] == Settings.read(model).crop_size
    assert b"## Limits" in files["mine/docs/README.md"]


def test_an_archive_of_another_model_is_replaced_only_when_asked(tmp_path, trained):
    archive = export(trained, tmp_path, "--name", "mine")
    first = archive.read_bytes()
    refused = cupdisc_command("export", BUNDLE, "-o", tmp_path, "--name", "mine")
    assert (refused.exit_code, "--overwrite" in refused.stderr, archive.read_bytes()) == (2, True, first)
    assert export(BUNDLE, tmp_path, "--name", "mine", "--overwrite").read_bytes() != first


def test_a_folder_for_a_pull_request_has_no_weights_and_says_where_they_are(tmp_path):
    url = (tmp_path / "upload").as_uri()
    assert cupdisc_command("export", BUNDLE.name, "-o", tmp_path, "--weights-url", url).exit_code == 0
    bundle = tmp_path / "models" / BUNDLE.name
    assert max(file.stat().st_size for file in bundle.rglob("*")) < 2**20
    for entry in ConfigParser.load_config_file(bundle / "large_files.yml")["large_files"]:
        download_url(filepath=bundle / entry.pop("path"), progress=False, **entry)
    for file in BUNDLE.glob("models/*"):
        assert (bundle / "models" / file.name).read_bytes() == file.read_bytes()
