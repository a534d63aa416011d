"""3D Slicer's own engine against a real MONAI Label server."""

import hashlib
import shutil
import signal
from pathlib import Path

import cv2
import numpy as np
import pytest
import requests
from generated import save
from label_server import SLICER, serving
from monailabel.client.client import MONAILabelClientException
from PIL import Image
from slicer_engine import Viewer

import cupdisc
from cupdisc.io.cases import find_cases
from cupdisc.io.labels import read_label


@pytest.fixture(scope="module")
def studies(tmp_path_factory, small_retina):
    folder = tmp_path_factory.mktemp("studies")
    save(small_retina, folder / "images/anna/left.jpg", quality=95, dpi=(300, 300))
    save(small_retina[:, ::-1], folder / "images/bob/left.jpg", quality=95)
    save(small_retina[20:], folder / "images/carl.png")
    save(255 - 127 * cupdisc.segment(small_retina[20:]).mask, folder / "masks/carl.png")
    return folder


@pytest.fixture(scope="module")
def client(tmp_path_factory, studies):
    with serving(studies, tmp_path_factory.mktemp("client") / "log") as client:
        yield client


def download(client, image_id, file):
    file.write_bytes(requests.get(f"{client.get_server_url()}/datastore/image", {"image": image_id}).content)
    return file


def outlined(client, image_id, photo, names=("rim", "cup")):
    viewer = Viewer(photo, names)
    viewer.load_mask(client.infer("beal_odoc_uda", image_id, dict(SLICER))[0])
    return viewer


def submit(client, image_id, viewer, folder, names=None):
    file, params = viewer.submission(folder / "label.nii.gz", names)
    client.save_label(image_id, file, params=params)


def stored(studies, name):
    [case] = [case for case in find_cases(studies) if case.name == name]
    return read_label(case.labels, None), case.no_cup


def test_given_masks_are_labels_and_each_other_photo_has_its_own_name_and_checksum(tmp_path, client, studies):
    assert [client.info()["datastore"][name] for name in ("total", "completed")] == [3, 1]
    samples = [client.next_sample("least_sure", {}) for _ in range(2)]
    assert {each["id"] for each in samples} == {"images/anna/left", "images/bob/left"}
    assert samples[0]["name"] != samples[1]["name"]
    for sample in samples:
        content = download(client, sample["id"], tmp_path / sample["name"]).read_bytes()
        assert sample["checksum"] == f"SHA256:{hashlib.sha256(content).hexdigest()}"
    viewer = Viewer(download(client, "images/carl", tmp_path / "carl.png"))
    viewer.load_mask(client.download_label("images/carl", "final"))
    assert np.array_equal(viewer.region("cup"), stored(studies, "carl.png")[0] == 2)


@pytest.mark.parametrize("names", [("rim", "cup"), ("background", "cup", "rim")])
def test_the_round_trip_is_exact_to_the_pixel(tmp_path, client, studies, names):
    photo = studies / "images/anna/left.jpg"
    viewer = outlined(
        client, "images/anna/left", download(client, "images/anna/left", tmp_path / "a.png"), names
    )
    mask = cupdisc.segment(photo).mask
    assert np.array_equal(viewer.pixels(), Image.open(photo))
    assert np.array_equal(viewer.region("rim") + 2 * viewer.region("cup"), mask)

    edited = np.where(np.roll(mask == 2, 3, axis=0) & (mask > 0), 2, mask)
    viewer.paint("rim", edited == 1)
    viewer.paint("cup", edited == 2)
    submit(client, "images/anna/left", viewer, tmp_path, [name for name in names if name != "background"])
    assert np.array_equal(stored(studies, "anna/left.jpg")[0], edited)


def test_a_cup_alone_is_refused_and_an_empty_one_means_that_there_is_none(tmp_path, client, studies):
    viewer = outlined(client, "images/bob/left", download(client, "images/bob/left", tmp_path / "b.png"))
    disc = viewer.region("rim") | viewer.region("cup")
    with pytest.raises(MONAILabelClientException, match="has only the cup"):
        submit(client, "images/bob/left", viewer, tmp_path, ["cup"])
    viewer.paint("cup", disc & False)
    viewer.paint("rim", disc)
    for names, no_cup in ((["rim", "cup"], True), (["cup", "rim"], True), (["rim"], False)):
        submit(client, "images/bob/left", viewer, tmp_path, names)
        label, flag = stored(studies, "bob/left.jpg")
        assert (np.array_equal(label, disc), flag) == (True, no_cup)


@pytest.mark.parametrize("suffix", [".nii.gz", ".nrrd"])
def test_an_uploaded_volumes_mask_lies_on_it(tmp_path, client, studies, suffix):
    photo, image_id = Path(shutil.copy(studies / "images/anna/left.jpg", tmp_path)), f"uploaded{len(suffix)}"
    client.upload_image(Viewer(photo).save_photo(tmp_path / f"up{suffix}"), image_id)
    mask = cupdisc.segment(studies / f"{image_id}{suffix}").mask
    for shown in (photo, download(client, image_id, tmp_path / "again.nrrd")):
        viewer = outlined(client, image_id, shown)
        assert viewer.photo.GetSpacing()[0] == pytest.approx(25.4 / 300)
        assert np.array_equal(viewer.region("rim") + 2 * viewer.region("cup"), mask)
    submit(client, image_id, viewer, tmp_path)
    assert np.array_equal(stored(studies, f"{image_id}{suffix}")[0], mask)


def test_closing_the_terminal_leaves_no_copy_of_a_photo(tmp_path, small_retina, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    photo = save(small_retina, tmp_path / "studies/a.png")
    with serving(photo.parent, tmp_path / "log") as client:
        client.create_session(str(photo))
        assert cv2.imread(client.next_sample("first", {})["path"]).shape == small_retina.shape
        client.process.send_signal(signal.SIGHUP)
        client.process.wait(60)
    assert [file for folder in (scratch, photo.parent) for file in folder.rglob("*.png")] == [photo]
