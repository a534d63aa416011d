import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from generated import BUNDLE, labelled_folder, write
from hypothesis import given
from hypothesis import strategies as st

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import Case
from cupdisc.io.labels.layouts import camera_photos
from cupdisc.io.name_pattern import NamePattern
from cupdisc.training.adaptation import request
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.lineage import untaught, write_lineage
from cupdisc.training.adaptation.patients import make_folds, with_patients

CASES = [Case(name, Path("images", name), ()) for name in ("a.png", "b.png", "é.png")]


def patients_of(cases, table=None, names=None):
    return [case.patient for case in with_patients(cases, table, names)]


@given(st.lists(st.integers(1, 4), min_size=2, max_size=12), st.integers(0, 9))
def test_folds_hold_each_photo_once_and_never_divide_a_patient(sizes, seed):
    photos = [(patient, photo) for patient, size in enumerate(sizes) for photo in range(size)]
    folds = make_folds(photos, [patient for patient, _ in photos], 5, seed)
    assert len(folds) == min(5, len(sizes))
    assert sorted(photo for fold in folds for photo in fold) == photos
    assert sum(len({patient for patient, _ in fold}) for fold in folds) == len(sizes)
    assert np.ptp([len(fold) for fold in folds]) <= max(sizes)


def test_a_patients_table_as_a_spreadsheet_saves_it(tmp_path):
    write(
        tmp_path / "t.csv", "patient,file\r\nAn, a.png\r\n8,B.PNG\r\nan ,é.png\r\n,\r\n".encode("utf-8-sig")
    )
    assert patients_of(CASES, tmp_path / "t.csv") == ["an", "8", "an"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,patient\na.png,1\nb.png,\n", "no patient for b.png, é.png"),
        ("file,person\na.png,1\n", "no column patient, only file, person"),
    ],
)
def test_a_wrong_patients_table_is_named(tmp_path, text, message):
    with pytest.raises(CupdiscError, match=message):
        patients_of(CASES, write(tmp_path / "t.csv", text.encode()))


def test_copies_of_a_photo_are_one_patient_whatever_their_names_say(tmp_path):
    contents = {"1_a.png": b"x", "2_a.png": b"x", "3_a.png": b"y"}
    cases = [Case(name, write(tmp_path / name, content), ()) for name, content in contents.items()]
    assert patients_of(cases, names=NamePattern("{patient}_*")) == ["1", "1", "3"]
    assert len(set(patients_of(cases))) == 2


def test_a_round_goes_back_to_the_latest_model_that_has_seen_none_of_its_photos(tmp_path):
    first, second, other = (write(tmp_path / name, name.encode()) for name in ("first", "second", "other"))
    one, two = (shutil.copytree(BUNDLE, tmp_path / name) for name in ("one", "two"))
    write_lineage(one, BUNDLE, [first])
    write_lineage(two, one, [second])
    shutil.rmtree(one)
    renamed = second.rename(tmp_path / "renamed")
    assert [untaught(two, [photo]) for photo in (other, renamed, first)] == [two, two / "start", BUNDLE]
    assert (two / "start/models/model.pt").read_bytes() == (BUNDLE / "models/model.pt").read_bytes()


def test_a_large_folder_is_sampled_and_its_masks_are_no_photos(tmp_path, monkeypatch):
    monkeypatch.setattr(request, "MOST_PHOTOS", 3)
    made = request.make_request(camera_photos(labelled_folder(tmp_path, 6)))
    assert ([photo.parent.name for photo in made.photos.values()], made.photo_count) == (["images"] * 3, 6)


def test_only_the_same_files_and_options_go_on_from_an_interrupted_run(tmp_path):
    def goes_on(**options):
        outlined = request.read_outlined(folder)
        made = request.make_request(camera_photos(folder), outlined=outlined, **options)
        return Destination(tmp_path / "mine", made).open()

    folder = labelled_folder(tmp_path / "photos", 2)
    assert [goes_on(), goes_on(), goes_on(seed=1), goes_on(seed=1)] == [False, True, False, True]
    os.utime(folder / "images/eye0.png", (0, 0))
    assert not goes_on(seed=1)
    shutil.copy(folder / "masks/eye0.png", folder / "masks/eye1.png")
    assert not goes_on(seed=1)
