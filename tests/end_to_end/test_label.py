"""A real MONAI Label server on loopback, driven by MONAI Label's own client as 3D Slicer drives it."""

import json
import shutil
import socket
import sys
import time

import cv2
import forms
import nibabel
import nrrd
import numpy as np
import pytest
import requests
from generated import BUNDLE, cupdisc_command, dice, read_rows, save, write
from label_server import SLICER, running, serving
from monailabel.client.client import MONAILabelClientException
from PIL import Image

from cupdisc.inference.model import load_model
from cupdisc.training.adaptation.request import read_outlined


@pytest.fixture(scope="module")
def studies(tmp_path_factory, small_retina):
    folder = tmp_path_factory.mktemp("studies")
    write(folder / "turned.JPG", forms.turned(small_retina, "JPEG", 6, quality=95, dpi=(300, 300)))
    write(folder / "día 1/IM1", forms.dicom(small_retina[:, ::-1], PixelSpacing=[0.02, 0.02]))
    save(cv2.blur(small_retina, (19, 19)), folder / "blurred.png")
    write(folder / "broken.jpg", b"not a photo")
    return folder


@pytest.fixture(scope="module")
def client(tmp_path_factory, studies):
    with serving(studies, tmp_path_factory.mktemp("client") / "log") as client:
        yield client


def served_mask(client, model, image_id):
    file, answer = client.infer(model, image_id, dict(SLICER))
    volume, _ = nrrd.read(file)
    assert (volume.dtype, volume.shape[2]) == (np.uint8, 1)
    return volume[..., 0].T, answer


def as_from_slicer(mask, file):
    nibabel.save(nibabel.Nifti1Image(mask.T[..., np.newaxis].astype(np.int16), np.diag([-1, -1, 1, 1])), file)
    return str(file)


def train(client, model, **params):
    client.train_start(model, params)
    while (status := client.train_status())["status"] in ("SUBMITTED", "RUNNING"):
        time.sleep(0.2)
    return status


def test_slicers_round_from_info_to_a_retrained_model(tmp_path, client, studies):
    shipped = {file: file.read_bytes() for file in BUNDLE.glob("models/*")}
    info = client.info()
    assert list(info["models"]) == list(info["trainers"]) == ["beal_odoc_uda", "svae_cup_seg"]
    assert (info["labels"], info["datastore"]["total"]) == (["rim", "cup"], 4)
    assert next(iter(info["strategies"])) == "suggested"
    assert client.next_sample("suggested", {})["id"] in ("turned", "día 1/IM1")
    assert client.next_sample("least_sure", {})["id"] == "blurred"

    cupdisc_command("segment", studies, "-o", tmp_path / "out")
    row = read_rows(tmp_path / "out/measurements.csv")[-1]
    expected = np.asarray(Image.open(tmp_path / "out" / row["mask"]))
    before, answer = served_mask(client, "beal_odoc_uda", "turned")
    assert before.shape == expected.shape == (500, 706)
    assert min(dice(before > 0, expected > 0), dice(before == 2, expected == 2)) >= 0.99
    assert answer["measurements"]["vcdr"] == pytest.approx(float(row["vcdr"]), abs=1e-4)

    wider_cup = np.where(cv2.dilate((before == 2).astype(np.uint8), np.ones((17, 17))), 2, before)
    client.save_label(
        "turned", as_from_slicer(wider_cup, tmp_path / "label.nii.gz"), params={"label_info": []}
    )
    saved = (studies / "labels/final/turned.nii.gz").read_bytes()
    assert client.info()["datastore"]["completed"] == 1
    assert "turned" not in {client.next_sample("least_sure", {})["id"] for _ in range(4)}

    status = train(client, "beal_odoc_uda", steps=8)
    assert status["status"] == "DONE", status["details"]
    after, answer = served_mask(client, "beal_odoc_uda", "turned")
    assert dice(after == 2, wider_cup == 2) > dice(before == 2, wider_cup == 2) + 0.03
    new_model = studies / "models/beal_odoc_uda" / answer["version"]
    assert np.array_equal(load_model(new_model).segment(studies / "turned.JPG").mask, after)
    assert "8 steps, with no check" in (new_model / "docs/README.md").read_text()

    url = client.get_server_url()
    before, _ = served_mask(client, "svae_cup_seg", "turned")
    assert (
        requests.post(f"{url}/train/svae_cup_seg?run_sync=true", json={"steps": 24}).json()["version"]
        == "001"
    )
    cup_model, _ = served_mask(client, "svae_cup_seg", "turned")
    assert dice(cup_model == 2, wider_cup == 2) > dice(before == 2, wider_cup == 2) + 0.03
    assert (studies / "models/svae_cup_seg/001/models/gvae.pt").is_file()

    bad_label = save(np.eye(40, dtype=np.uint8), studies / "labels/final/blurred.png")
    failed = requests.post(f"{url}/train/beal_odoc_uda?run_sync=true", json={})
    bad_label.unlink()
    assert (failed.status_code, "blurred.png is 40x40" in failed.text) == (422, True)
    assert np.array_equal(served_mask(client, "beal_odoc_uda", "turned")[0], after)

    assert requests.delete(f"{url}/model/beal_odoc_uda").status_code == 404
    assert {file: file.read_bytes() for file in BUNDLE.glob("models/*")} == shipped
    assert (studies / "labels/final/turned.nii.gz").read_bytes() == saved
    assert "Photos: 1." in cupdisc_command("evaluate", studies, "--model", new_model).stdout


def test_every_format_holds_the_same_mask_and_the_polygons_enclose_it(client):
    mask, answer = served_mask(client, "beal_odoc_uda", "día 1/IM1")
    png, nifti = (
        client.infer("beal_odoc_uda", "día 1/IM1", each)[0] for each in ({}, {"result_extension": ".nii.gz"})
    )
    assert np.array_equal(Image.open(png), mask)
    assert np.array_equal(nibabel.load(nifti).dataobj, mask.T[..., np.newaxis])
    [annotation] = answer["annotations"]
    for element, label, region in zip(
        annotation["annotation"]["elements"], ("disc", "cup"), (mask > 0, mask == 2), strict=True
    ):
        drawn = cv2.fillPoly(np.zeros(mask.shape, np.uint8), np.int32(element["contours"]), 1)
        assert (element["label"], dice(drawn > 0, region) > 0.98) == (label, True)
    assert answer["measurements"]["disc_height_mm"] == pytest.approx(0.02 * (mask > 0).any(axis=1).sum())
    assert "Quixote" not in json.dumps(answer)


def test_a_viewer_gets_the_photo_upright_and_cvat_may_send_its_own(client, studies, small_retina):
    content = requests.get(f"{client.get_server_url()}/datastore/image", {"image": "turned"}).content
    shown = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)[..., ::-1]
    assert np.abs(shown - small_retina.astype(int)).mean() < 2
    _, sent = client.infer("beal_odoc_uda", "", {"output": "json"}, file=str(studies / "turned.JPG"))
    assert sent["measurements"] == served_mask(client, "beal_odoc_uda", "turned")[1]["measurements"]


def test_wrong_requests_get_their_cause_and_change_nothing(tmp_path, client, studies):
    before = {file: file.read_bytes() for file in studies.rglob("*") if file.is_file()}
    turned_label = as_from_slicer(np.eye(706, 500), tmp_path / "label.nii.gz")
    for request, cause in [
        (lambda: client.infer("beal_odoc_uda", "broken", {}), "not a picture"),
        (lambda: client.infer("beal_odoc_uda", str(studies / "turned.JPG"), {}), "no photo with the id"),
        (lambda: client.infer("unknown", "turned", {}), "only beal_odoc_uda"),
        (lambda: client.infer("beal_odoc_uda", "turned", {"result_extension": ".jpg"}), "which lose nothing"),
        (
            lambda: client.infer("beal_odoc_uda", "turned", {"save_label": True, "label_tag": "final"}),
            "person",
        ),
        (lambda: client.save_label("turned", turned_label), "is 500x706 pixels"),
        (lambda: client.upload_image(str(studies / "blurred.png"), "turned"), "already have"),
        (lambda: client.upload_image(str(studies / "blurred.png"), "../out"), "cannot be a file's name"),
    ]:
        with pytest.raises(MONAILabelClientException) as error:
            request()
        assert cause in error.value.msg
    assert {file: file.read_bytes() for file in studies.rglob("*") if file.is_file()} == before


def test_it_listens_on_loopback_and_refuses_pages_from_other_origins(client):
    url = client.get_server_url()
    assert url.startswith("http://127.0.0.1:")
    response = requests.get(f"{url}/datastore/?output=all", headers={"Origin": "http://site.example"})
    assert (response.status_code, "access-control-allow-origin" in response.headers) == (403, False)
    assert "<script" not in requests.get(url).text


def test_the_app_runs_with_monai_labels_own_command_and_adapt_reads_its_labels(tmp_path, small_retina):
    studies, app = tmp_path / "studies", tmp_path / "app"
    for index in range(6):
        save(np.roll(small_retina, index, axis=0), studies / f"{index}.jpeg")
    write(app / "main.py", b"")
    shutil.copy(f"{cupdisc_command('where', 'label_app').stdout.strip()}/main.py", app)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "monailabel.main", "start_server", "--app", app, "--studies", studies]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with running(command, tmp_path / "log", f"http://127.0.0.1:{port}") as client:
        for image_id in "01234":
            client.save_label(image_id, client.infer("svae_cup_seg", image_id, dict(SLICER))[0])
        assert client.next_sample("random", {})["id"] == "5"
        assert requests.get(f"http://127.0.0.1:{port}/info/", headers={"Origin": "null"}).status_code == 403
        url = f"http://127.0.0.1:{port}/train/svae_cup_seg?run_sync=true"
        for image_id in "01234":
            mask = served_mask(client, "svae_cup_seg", image_id)[0]
            wider = np.where(cv2.dilate((mask == 2).astype(np.uint8), np.ones((9, 9))), 2, mask)
            client.save_label(image_id, as_from_slicer(wider, tmp_path / "label.nii.gz"))
        assert requests.post(url, json={}).json()["best_metric"] > 0.95
        rows = [
            (each == 2).any(axis=1).sum() for each in (served_mask(client, "svae_cup_seg", "4")[0], wider)
        ]
        assert rows[0] == pytest.approx(rows[1], abs=2)
    assert len(read_outlined(studies)) == 5
