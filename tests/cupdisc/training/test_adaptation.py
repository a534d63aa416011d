import os
from pathlib import Path

import numpy as np
import pytest
from generated import labelled_folder
from hypothesis import given
from hypothesis import strategies as st

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import Case
from cupdisc.training.adaptation import cross_validation, request
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.patients import group_by_patient, make_folds

CASES = [Case(name, Path("images", name), ()) for name in ("a.png", "b.png", "é.png")]


@given(st.lists(st.integers(1, 4), min_size=2, max_size=12), st.integers(0, 9))
def test_folds_hold_each_photo_once_and_never_divide_a_patient(sizes, seed):
    patients = [[(patient, photo) for photo in range(size)] for patient, size in enumerate(sizes)]
    folds = make_folds(patients, 5, seed)
    assert len(folds) == min(5, len(sizes))
    assert sorted(sum(folds, [])) == sum(patients, [])  # noqa: RUF017
    assert sum(len({patient for patient, _ in fold}) for fold in folds) == len(sizes)
    assert np.ptp([len(fold) for fold in folds]) <= max(sizes)


def test_a_patients_table_as_a_spreadsheet_saves_it(tmp_path):
    (tmp_path / "t.csv").write_bytes(
        "patient,file\r\n7, a.png\r\n8,b.png\r\n7 ,é.png\r\n,\r\n".encode("utf-8-sig")
    )
    assert group_by_patient(CASES, tmp_path / "t.csv") == [[CASES[0], CASES[2]], [CASES[1]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,patient\na.png,1\nb.png,\n", "no patient for b.png, é.png"),
        ("file,patient\na.png,1\nb.png,1\né.png,1\n", "at least two patients"),
        ("file,person\na.png,1\n", "no column patient, only file, person"),
    ],
)
def test_a_wrong_patients_table_is_named(tmp_path, text, message):
    (tmp_path / "t.csv").write_text(text, encoding="utf-8")
    with pytest.raises(CupdiscError, match=message):
        group_by_patient(CASES, tmp_path / "t.csv")


def test_no_learner_is_scored_on_a_photo_that_it_learned_from():
    class Remembering:
        def __init__(self, cases, attempt):
            self.seen = cases

        def measure(self, cases, how):
            return np.array([(case in self.seen, len(self.seen)) for case in cases])

    trial = cross_validation.cross_validate({"any": Remembering}, [CASES[:2], CASES[2:]])
    assert trial.dice["any"].tolist() == [[0, 1], [0, 1], [0, 2]]


def test_the_best_learner_is_chosen_and_its_gain_is_paired_by_photo():
    before = np.array([[0.90, 0.80], [0.94, np.nan], [0.92, 0.70]])
    gains = np.array([[0.01, 0.02], [0.02, 0], [0.03, 0.02]])
    trial = cross_validation.CrossValidation(
        {
            cross_validation.UNCHANGED: before,
            cross_validation.OFFSETS: before + gains,
            cross_validation.FINE_TUNING: before - 0.1,
        }
    )
    assert trial.best == cross_validation.OFFSETS
    assert "disc +0.020 (standard error 0.006), cup +0.020 (standard error 0.000)" in str(trial)
    assert "Expected gain: none" in str(
        cross_validation.CrossValidation(
            {cross_validation.UNCHANGED: before, cross_validation.OFFSETS: before}
        )
    )


def test_a_large_folder_is_sampled_and_its_masks_are_no_photos(tmp_path, monkeypatch):
    monkeypatch.setattr(request, "MOST_PHOTOS", 3)
    photos = request.read_request(labelled_folder(tmp_path, 6)).photos
    assert [photo.parent.name for photo in photos.values()] == ["images"] * 3


def test_only_the_same_files_and_options_go_on_from_an_interrupted_run(tmp_path):
    def goes_on(**options):
        return Destination(tmp_path / "mine", request.read_request(photos, **options), overwrite=False).open()

    photos = labelled_folder(tmp_path / "photos", 2)
    assert [goes_on(), goes_on(), goes_on(seed=1), goes_on(seed=1)] == [False, True, False, True]
    os.utime(photos / "images/eye0.png", (0, 0))
    assert not goes_on(seed=1)
