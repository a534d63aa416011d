import pytest
from generated import cupdisc_command, read_rows, save
from studies import cups_study, eye, review, segment, table, with_cup

import cupdisc
from cupdisc.io.patients import patients_table

DATED = "{patient}_{eye}_{date}*"


def cells(file, *columns):
    return [tuple(row[column] for column in columns) for row in read_rows(file)]


def ratio(out, name):
    return float(table(out)[name]["vcdr"])


def test_an_eye_has_the_median_of_its_photos_until_a_person_outlines_one(tmp_path):
    heights = {"a_R_1.png": 20, "a_R_2.png": 24, "A_R_3.png": 40, "a_L_1.png": 30, "b_L_1.png": 30}
    out = cups_study(tmp_path, heights, names="{patient}_{eye}_*")
    review(out, "b_L_1.png", verdict="rejected")
    right, left, other = cupdisc.open_study(out).eyes
    assert (right["eye"], right["photos_used"], right["vcdr"]) == ("right", 3, ratio(out, "a_R_2.png"))
    assert right["vcdr_range"] == pytest.approx(20 / 60, abs=0.02)
    assert (left["eye"], left["vcdr_range"], left["outlined_by"]) == ("left", None, "model")
    assert (other["patient"], other["photos"], other["vcdr"], other["note"]) == (
        "b",
        1,
        None,
        "no photo is ok",
    )

    review(out, "a_R_1.png", with_cup(eye(0), 48), verdict="corrected")
    columns = ("photos", "photos_used", "vcdr", "outlined_by", "files")
    assert cells(out / "eyes.csv", *columns)[0] == ("3", "1", "0.8", "person", "a_R_1.png")
    first, second = cupdisc.open_study(out).patients
    assert (first["vcdr_larger"], first["vcdr_left"]) == (0.8, left["vcdr"])
    assert first["vcdr_asymmetry"] == pytest.approx(0.8 - left["vcdr"])
    assert first["note"] == "the asymmetry compares a person's outlines with a model's"
    assert (second["vcdr_larger"], second["note"]) == (None, "no eye has a usable photo")


def test_a_cup_that_grows_is_marked_and_one_that_stays_is_not(tmp_path):
    heights = {"a_R_2020-01-01.png": 24, "a_R_2022-01-01.png": 30, "a_R_2024-01-01.png": 36}
    heights |= {"a_L_2020-01-01.png": 24, "a_L_2022-01-01.png": 26}
    out = cups_study(tmp_path, heights, names=DATED)
    eyes = cupdisc.open_study(out).eyes
    assert [each["change_exceeds_noise"] for each in eyes] == [None, True, True, None, False]
    last = eyes[2]
    assert [last["years"], last["vcdr_change"], last["vcdr_change_per_year"]] == pytest.approx(
        [4, 0.2, 0.05], abs=0.01
    )
    assert cells(out / "patients.csv", "date", "visits") == [("2022-01-01", "3")]  # the latest with both eyes

    review(out, "a_R_2024-01-01.png", with_cup(eye(2), 48), verdict="corrected")
    last = cupdisc.open_study(out).eyes[2]
    assert (last["change_exceeds_noise"], last["note"]) == (
        None,
        "the change compares a person's outlines with a model's",
    )
    review(out, "a_L_2020-01-01.png", verdict="accepted")
    segment(tmp_path / "photos", out, cup_offset=0.05)
    assert cupdisc.open_study(out).eyes[4]["note"] == "the change compares two models' outlines"


def test_the_noise_is_that_of_the_studys_own_repeats(tmp_path):
    heights = {
        f"{n}_R_2020-01-01{again}.png": 24 + 8 * bool(again) * (n % 2)
        for n in range(20)
        for again in ("", "b")
    }
    out = cups_study(tmp_path, heights | {"0_R_2021-01-01.png": 30}, names=DATED)
    study = cupdisc.open_study(out)
    assert study.eyes[1]["noise_limit"] == pytest.approx(8 / 60, abs=0.02)
    assert (round(study.eyes[1]["vcdr_change"], 1), study.eyes[1]["change_exceeds_noise"]) == (0.1, False)
    assert "In 20 pairs of photos" in study.methods


def test_a_reference_group_gives_its_percentiles_once_it_is_large_enough(tmp_path):
    heights = {f"{n}_{side}.png": 20 + 2 * (side == "L") for n in range(40) for side in "RL"}
    heights |= {"ill_R.png": 44, "ill_L.png": 22}
    rows = [f"{name},{'case' if 'ill' in name else 'Control'}" for name in heights]
    (sheet := tmp_path / "sheet.csv").write_text("\n".join(["file,group", *rows]))
    out = cups_study(
        tmp_path,
        heights,
        names="{patient}_{eye}",
        subjects={"sheet": sheet, "reference": ("Group", "control")},
    )
    ill = cupdisc.open_study(out).patients[-1]
    assert [ill["vcdr_cutoff"], ill["asymmetry_cutoff"]] == pytest.approx([22 / 60, 2 / 60], abs=0.02)
    assert (
        ill["group"],
        ill["in_reference"],
        ill["vcdr_reaches_cutoff"],
        ill["asymmetry_reaches_cutoff"],
    ) == ("case", False, True, True)
    cupdisc_command("remove", out, "0_R.png", "0_L.png", "--yes")
    assert set(cells(out / "patients.csv", "vcdr_cutoff")) == {("",)}
    assert ("0",) not in cells(out / "eyes.csv", "patient")


def test_a_table_that_cupdisc_did_not_write_or_that_was_edited_stays(tmp_path):
    out = cups_study(tmp_path, {"a_R.png": 20})
    assert not (out / "eyes.csv").exists()
    (out / "patients.csv").write_text(own := "file,patient\na_R.png,mine\n")
    segment(tmp_path / "photos", out, names="{patient}_{eye}")
    (out / "eyes.csv").write_bytes(edited := (out / "eyes.csv").read_bytes() + b"my note")
    review(out, "a_R.png", with_cup(eye(0), 30), verdict="corrected")
    assert ((out / "patients.csv").read_text(), (out / "eyes.csv").read_bytes()) == (own, edited)
    assert (
        cells(out / "eyes-cupdisc.csv", "vcdr")
        == cells(out / "patients-cupdisc.csv", "vcdr_right")
        == [("0.5",)]
    )
    assert patients_table(out) == out / "patients.csv"


def test_the_methods_count_what_became_of_the_photos(tmp_path):
    out = cups_study(tmp_path, {f"{n}.png": 20 for n in range(6)})
    (tmp_path / "photos/broken.png").write_bytes(b"no")
    segment(tmp_path / "photos", out)
    review(out, "0.png", verdict="accepted", grader="Anna")
    review(out, "1.png", verdict="accepted", grader="Bob")
    review(out, "2.png", with_cup(eye(2), 30), verdict="corrected", grader="Bob")
    review(out, "3.png", verdict="rejected", grader="Bob")
    text = (out / "methods.txt").read_text()
    assert (
        "in 7 fundus photos. Of these, 1 failed, 0 were flagged by the checks and await review, and 2 passed"
        in text
    )
    assert "2 graders accepted 2, corrected or drew 1, and rejected 1." in text
    assert "The model painted 0.0 drew the outlines of 4 photos." in text
    assert "No audit" in text
    assert text == cupdisc.open_study(out).methods


def test_one_call_runs_a_folder_and_gives_the_rows_of_the_table(tmp_path, small_retina):
    save(small_retina, tmp_path / "p/007_L.png")
    (tmp_path / "p/008_R.png").write_bytes(b"")
    study = cupdisc.segment_folder(tmp_path / "p", tmp_path / "out", names="{patient}_{eye}")
    as_text = [
        {name: "" if cell is None else str(cell) for name, cell in row.items()} for row in study.photos
    ]
    assert as_text == read_rows(tmp_path / "out/measurements.csv")
    assert [(row["patient"], row["vcdr"]) for row in study.eyes] == [
        ("007", study.photos[0]["vcdr"]),
        ("008", None),
    ]
    assert "REFUGE [3]" in study.methods
    assert "[3] Orlando" in study.methods


def test_a_rerun_with_nothing_new_writes_no_view_but_one_that_is_missing(tmp_path):
    out = cups_study(tmp_path, {"a_R.png": 20}, names="{patient}_{eye}")
    files = [out / name for name in ("report.html", "eyes.csv", "measurements.csv")]
    before = [file.stat().st_mtime_ns for file in files]
    segment(tmp_path / "photos", out)
    assert [file.stat().st_mtime_ns for file in files] == before
    for file in files:
        file.unlink()
        segment(tmp_path / "photos", out)
        assert file.exists()
