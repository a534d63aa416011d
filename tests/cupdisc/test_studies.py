import cv2
import numpy as np
import pytest
from generated import BUNDLE, eye_mask, paint, save, write

from cupdisc.cases import find_cases
from cupdisc.errors import CupdiscError
from cupdisc.files import find_photos
from cupdisc.labels.layouts import camera_photos
from cupdisc.model import load_model
from cupdisc.studies.folder import Studies
from cupdisc.studies.models import ModelVersions
from cupdisc.studies.ranking import LeastSure


@pytest.fixture
def studies(tmp_path):
    for name in ("a.JPG", "2021/a.jpeg", "b.png", "labels/original/b.png", "models/x/docs/example.jpg"):
        save(paint(eye_mask()), tmp_path / name)
    for name in ("a.png", "2021/a.png"):
        save(eye_mask(), tmp_path / "labels/final" / name)
    return Studies(tmp_path)


def test_only_saved_labels_make_cases_and_no_label_is_taken_for_a_photo(studies):
    folder = studies.folder
    assert list(find_photos(folder)) == list(camera_photos(folder)) == ["2021/a.jpeg", "a.JPG", "b.png"]
    assert {case.name: case.labels for case in find_cases(folder)} == {
        "2021/a.jpeg": (folder / "labels/final/2021/a.png",),
        "a.JPG": (folder / "labels/final/a.png",),
    }


def test_a_label_that_could_be_either_of_two_photos_is_given_to_neither(studies):
    save(paint(eye_mask()), studies.folder / "a.png")
    with pytest.raises(CupdiscError, match=r"a\.png matches no photo, or several"):
        find_cases(studies.folder)


def test_a_label_that_is_saved_again_is_kept(studies):
    first = studies.labels()["a"].read_bytes()
    for content in (b"second", b"third"):
        studies.save_label("a", "final", ".nii.gz", content)
    assert studies.labels()["a"].read_bytes() == b"third"
    kept = sorted(studies.folder.glob("labels/replaced/*/final/a.*"))
    assert [file.read_bytes() for file in kept] == [first, b"second"]


def test_a_tag_cannot_lead_out_of_the_labels(studies):
    with pytest.raises(CupdiscError, match="cannot be a label's tag"):
        studies.save_label("b", "..", ".png", b"")


def test_the_highest_version_is_served(tmp_path):
    versions = ModelVersions(tmp_path, "name", BUNDLE)
    assert versions.served() == BUNDLE
    for name in ("999", "notes"):
        (versions.folder / name).mkdir(parents=True)
    added = versions.add(write(tmp_path / "new/file", b"").parent)
    assert versions.served() == added == tmp_path / "models/name/1000"


def test_the_least_sure_photo_comes_first_a_failed_one_last_and_each_in_turn(tmp_path, small_retina):
    pictures = {"black": small_retina * 0, "sharp": small_retina, "blurred": cv2.blur(small_retina, (19, 19))}
    photos = {name: save(np.asarray(each), tmp_path / f"{name}.bmp") for name, each in pictures.items()}
    ranking = LeastSure()
    offered = [ranking.next(load_model(BUNDLE), photos)[0] for _ in range(4)]
    assert offered == ["blurred", "sharp", "black", "blurred"]
