import numpy as np
import pytest
from generated import cupdisc_command, save
from studies import cups_study, mask_of, review, segment, with_cup

from cupdisc.study.opening import open_results
from cupdisc.study.suggestions import begin_round, current_round

pytestmark = pytest.mark.usefixtures("all_ok")

CUPS = {"a_OD.png": 14, "a_OS.png": 54, "b_OD.png": 50, "c_OD.png": 32, "d_OD.png": 22, "=e_OD.png": 42}


def suggested(out, *options):
    return cupdisc_command("suggest", out, *options).stdout.splitlines()


def test_only_gradable_photos_are_named_as_in_the_table_from_both_ends_inward(tmp_path):
    save(np.zeros((90, 90, 3), np.uint8), tmp_path / "photos/black.png")
    out = cups_study(tmp_path, CUPS)
    assert suggested(out, "-n", 4) == ["a_OD.png", "a_OS.png", "c_OD.png", "./=e_OD.png"]
    result = cupdisc_command("suggest", out)
    assert (len(result.stdout.splitlines()), "only 6" in result.stderr) == (6, True)


@pytest.mark.parametrize("source", ["segment", "suggest", "table", "column"])
def test_no_patient_is_named_twice_however_the_patients_are_known(tmp_path, source):
    out = cups_study(tmp_path, CUPS, names="{patient}_{eye}" if source == "segment" else None)
    patients = "file,Patient\na_OD.png,anna\na_OS.png,Anna \n"
    if source in ("table", "column"):
        (out / ("patients.csv" if source == "table" else "measurements.csv")).write_text(patients)
    options = ["--names", "{patient}_*"] if source == "suggest" else []
    assert suggested(out, "-n", 2, *options) == ["a_OD.png", "b_OD.png"]


def test_a_second_round_fills_the_gaps_in_the_models_range_and_passes_over_the_rejected(tmp_path):
    out = cups_study(tmp_path, CUPS)
    review(out, "a_OD.png", with_cup(mask_of(out, "a_OD.png"), 24))
    review(out, "a_OS.png", verdict="accepted")
    review(out, "c_OD.png", verdict="rejected")
    assert suggested(out, "-n", 2) == ["./=e_OD.png", "d_OD.png"]


def test_a_round_holds_through_verdicts_and_runs_and_a_rejected_photo_is_replaced(tmp_path):
    def names():
        return [row.source.file for row in current_round(open_results(out))]

    out = cups_study(tmp_path, {f"{height}.png": height for height in range(14, 56, 2)})
    assert names() == []
    begin_round(open_results(out))
    first = names()
    review(out, first[5], verdict="accepted")
    for cup_offset in (0.01, 0.02, 0.03):  # enough for the records to be compacted
        segment(tmp_path / "photos", out, cup_offset)
    assert (len(first), names()) == (10, first)
    review(out, "54.png", verdict="rejected")
    assert names() == [first[0], *first[2:], "52.png"]
