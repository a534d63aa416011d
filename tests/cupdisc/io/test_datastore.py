import numpy as np
import pytest
from generated import eye_mask, paint, save

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import find_cases
from cupdisc.io.datastore import DatastoreFolder
from cupdisc.io.discovery import find_photos
from cupdisc.io.labels.layouts import camera_photos


@pytest.fixture
def studies(tmp_path):
    for name in ("a.JPG", "2021/a.jpeg", "b.png", "labels/original/b.png", "models/x/docs/example.jpg"):
        save(paint(eye_mask()), tmp_path / name)
    for name in ("a.png", "2021/a.png"):
        save(eye_mask(), tmp_path / "labels/final" / name)
    return DatastoreFolder(tmp_path)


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


def test_an_id_holds_when_a_photo_of_that_stem_is_added(tmp_path):
    photo = save(np.zeros((40, 40, 3), np.uint8), tmp_path / "left.jpg")
    DatastoreFolder(tmp_path).photos(remember=True)
    other = save(np.zeros((40, 40, 3), np.uint8), tmp_path / "left.png")
    assert DatastoreFolder(tmp_path).photos(remember=True) == {"left": photo, "left.png": other}
    photo.unlink()
    assert DatastoreFolder(tmp_path).photos() == {"left.png": other}
