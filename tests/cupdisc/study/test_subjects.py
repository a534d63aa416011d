import pytest
from generated import cupdisc_command, save
from studies import add_photos, segment, table

from cupdisc.core.errors import CupdiscError


def cells(out, *columns):
    return [tuple(row[column] for column in columns) for row in table(out).values()]


def test_names_give_the_patient_side_and_date_without_a_new_run_and_the_folder_remembers_them(tmp_path):
    photos, out = add_photos(tmp_path / "p", {"007_OD_20260131.png": 0, "other.png": 1}), tmp_path / "out"
    segment(photos, out)
    assert "patient" not in table(out)["other.png"]
    assert segment(photos, out, names="{patient}_{eye}_{date}") == []
    assert cells(out, "patient", "eye", "date") == [("007", "right", "2026-01-31"), ("", "", "")]
    assert table(out)["007_OD_20260131.png"]["rim_nasal_px"]

    segment(add_photos(tmp_path / "q", {"bob/left.png": 2}), out, names="{patient}/{eye}")
    add_photos(tmp_path / "q", {"carl/R.png": 3})
    (photos / "007_OD_20260131.png").rename(photos / "008_OS_20260131.png")
    segment([photos, tmp_path / "q"], out, cup_offset=0.01)
    known = {each for each in cells(out, "patient", "eye") if each[0]}
    assert known == {("008", "left"), ("bob", "left"), ("carl", "right")}


def test_a_users_own_column_of_patients_stays_beside_those_from_names(tmp_path):
    photos, out = add_photos(tmp_path / "p", {"7_OD.png": 0}), tmp_path / "out"
    segment(photos, out)
    (out / "measurements.csv").write_text("file,patient\n7_OD.png,mine\n")
    segment(photos, out, names="{patient}_*")
    file = out / "measurements.csv"
    file.write_bytes(file.read_bytes().replace(b"mine", b"changed"))
    segment(photos, out)
    assert list(table(out)["7_OD.png"].items())[-2:] == [("patient_in_name", "7"), ("patient", "changed")]


def test_a_pattern_that_fits_no_photo_is_refused_before_any_work(tmp_path):
    with pytest.raises(CupdiscError, match=r"fits no photo's path, such as a\.png"):
        segment(add_photos(tmp_path / "p", {"a.png": 0}), tmp_path / "out", names="{patient}_{eye}")
    assert not (tmp_path / "out").exists()


def test_names_that_do_not_fit_are_counted_and_shown(tmp_path, small_retina):
    for name in ("1_L.png", "odd.png"):
        save(small_retina, tmp_path / "p" / name)
    result = cupdisc_command("segment", tmp_path / "p", "-o", tmp_path / "out", "--names", "{patient}_{eye}")
    assert "do not fit the pattern: 1, such as odd.png" in result.stdout
