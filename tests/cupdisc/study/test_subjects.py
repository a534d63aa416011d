import forms
import pytest
from generated import cupdisc_command, save, write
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
    assert list(table(out)["7_OD.png"].items())[-2:] == [("patient_as_read", "7"), ("patient", "changed")]


def test_a_pattern_that_fits_no_photo_is_refused_before_any_work(tmp_path):
    with pytest.raises(CupdiscError, match=r"fits no photo's path, such as a\.png"):
        segment(add_photos(tmp_path / "p", {"a.png": 0}), tmp_path / "out", names="{patient}_{eye}")
    assert not (tmp_path / "out").exists()


def test_names_that_do_not_fit_are_counted_and_shown(tmp_path, small_retina):
    for name in ("1_L.png", "odd.png"):
        save(small_retina, tmp_path / "p" / name)
    result = cupdisc_command("segment", tmp_path / "p", "-o", tmp_path / "out", "--names", "{patient}_{eye}")
    assert "do not fit the pattern: 1, such as odd.png" in result.stdout


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (
            "file,patient,eye,date,pixel_size,axial_length,Größe\na.png,007,OS,2026-01-31,0.02,2.664E+01,=1\nTotal,,,,,99,\n",
            "utf-8",
        ),
        (
            "Name;Patient ID;Side;Visit date;Pixel size;Axial length;Größe\r\n"
            "a;007;Left;31.01.2026;0,02;26,64;=1",
            "cp1252",
        ),
    ],
)
def test_a_sheet_gives_subjects_and_sizes_and_carries_other_columns(tmp_path, text, encoding):
    photos, out = add_photos(tmp_path / "p", {"a.png": 0}), tmp_path / "out"
    (sheet := tmp_path / "sheet.csv").write_bytes(text.encode(encoding))
    segment(photos, out, subjects={"sheet": sheet})
    sheet.unlink()
    segment(photos, out, cup_offset=0.01)
    assert cells(out, "patient", "eye", "date", "Größe") == [("007", "left", "2026-01-31", "=1")]
    [sizes] = cells(out, "disc_height_mm", "magnification", "disc_height_corrected_mm")
    assert list(map(float, sizes)) == pytest.approx([1.2, 1.1, 1.32], abs=0.025)


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("eye", "both", "right or left"),
        ("date", "01/02/2026", "days or months"),
        ("axial_length", "245", "millimetres"),
    ],
)
def test_a_sheet_that_is_unclear_is_refused_with_its_row(tmp_path, column, cell, cause):
    (sheet := tmp_path / "sheet.csv").write_text(f"file,{column}\na.png,{cell}\n")
    with pytest.raises(CupdiscError, match=f"row 2 .*{cause}"):
        segment(add_photos(tmp_path / "p", {"a.png": 0}), tmp_path / "out", subjects={"sheet": sheet})
    assert not (tmp_path / "out").exists()


def test_one_photo_under_two_patients_goes_to_review_until_one_is_removed(tmp_path):
    photos, out = add_photos(tmp_path / "p", {"a_R.png": 0, "b_R.png": 0, "c_R.png": 1}), tmp_path / "out"
    segment(photos, out, names="{patient}_{eye}")
    twice = ("review", "the same photo is also under another patient")
    assert cells(out, "status", "reason") == [twice, twice, ("ok", "")]
    cupdisc_command("remove", out, "b_R.png", "--yes")
    assert cells(out, "status") == [("ok",), ("ok",)]


def test_a_side_that_the_picture_contradicts_goes_to_review(tmp_path, small_retina):
    save(small_retina, tmp_path / "p/a_OD.png")
    save(small_retina[:, ::-1], tmp_path / "p/b_OD.png")
    cupdisc_command("segment", tmp_path / "p", "-o", tmp_path / "out", "--names", "{patient}_{eye}")
    assert cells(tmp_path / "out", "status", "eye") == [("review", "right"), ("ok", "right")]


def test_dicom_fields_are_read_only_on_request(tmp_path, small_retina):
    write(tmp_path / "p/a.dcm", forms.dicom(small_retina, PatientID="secret-7", StudyDate="20260131"))
    cupdisc_command("segment", tmp_path / "p", "-o", out := tmp_path / "out")
    assert not any(b"secret-7" in file.read_bytes() for file in out.rglob("*") if file.is_file())
    cupdisc_command("segment", tmp_path / "p", "-o", out, "--dicom-fields")
    assert cells(out, "patient", "date") == [("secret-7", "2026-01-31")]
