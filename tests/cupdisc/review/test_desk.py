import numpy as np
import pytest
from studies import add_photos, change_of, desk_at, eye, mask_of, review, segment, table, with_cup

from cupdisc.analysis.measurements import measure
from cupdisc.core.outlines import Outlines
from cupdisc.io.tables import rounded
from cupdisc.review.changes import ConflictError
from cupdisc.review.relocation import relocate
from cupdisc.study.views import Views


def test_a_correction_is_measured_by_the_code_that_measures_a_models_outlines(out):
    desk, mask = desk_at(out), with_cup(eye(1), 42)
    change = change_of(desk, "a.png", mask, eye="left", grader="=Anna", note="+ a notch")
    expected = {
        name: rounded(value) for name, value in vars(measure(Outlines.of_mask(mask), eye="left")).items()
    }
    expected |= {f"rim_clock_{at:02}_dd": width for at, width in enumerate(expected.pop("rim_clock_dd"), 1)}
    during, saved = desk.measure(change), desk.save(change)["card"]["values"]
    for values in (during, saved):
        assert {name: values.get(name) for name in expected} == pytest.approx(expected, abs=0.05)
    Views(desk.results).write()
    row = table(out)["a.png"]
    assert [row[name] for name in ("vcdr", "reviewed_by", "review_note")] == ["0.7", "'=Anna", "'+ a notch"]
    assert np.array_equal(mask_of(out, "a.png"), mask)


def test_a_verdict_settles_the_status_and_a_rejected_photo_has_no_numbers(clinic, out):
    before, mask = table(out)["a.png"], mask_of(out, "a.png")
    review(out, "a.png", verdict="rejected", reason="@haze")
    cells = {name: value for name, value in table(out)["a.png"].items() if value and name != "reviewed_at"}
    assert cells == {
        "file": "a.png",
        "status": "failed",
        "reason": "'@haze",
        "verdict": "rejected",
        "model": "painted 0.0",
    }
    assert not (out / "masks/a.png").exists()
    review(out, "a.png", verdict="accepted")
    row = table(out)["a.png"]
    assert (row["status"], row["vcdr"], row["outlined_by"]) == (
        "ok",
        before["vcdr"],
        "model",
    )
    assert np.array_equal(mask_of(out, "a.png"), mask)


def test_each_graders_outlines_can_be_had_back_and_so_can_the_models(out):
    masks = [mask_of(out, "a.png"), with_cup(eye(1), 30), with_cup(eye(1), 42)]
    review(out, "a.png", masks[1], grader="anna")
    review(out, "a.png", masks[2], grader="bob")
    state = desk_at(out).state("a")
    assert [(each["grader"], each["vcdr"]) for each in state["history"]] == [("anna", 0.5), ("bob", 0.7)]
    for name, mask, verdict in [
        (state["history"][0]["drawing"], masks[1], "corrected"),
        (state["models"], masks[0], ""),
    ]:
        review(out, "a.png", drawing=name)
        assert np.array_equal(mask_of(out, "a.png"), mask)
        assert table(out)["a.png"]["verdict"] == verdict


def test_a_change_from_a_stale_tab_is_kept_aside_and_one_sent_twice_is_stored_once(out):
    desk = desk_at(out)
    first, stale = (change_of(desk, "a.png", with_cup(eye(1), height)) for height in (30, 42))
    assert [desk.save(each)["aside"] for each in (first, stale, first)] == [False, True, False]
    assert [(each["vcdr"], each["aside"]) for each in desk.state("a")["history"]] == [
        (0.5, False),
        (0.7, True),
    ]
    assert np.array_equal(mask_of(out, "a.png"), with_cup(eye(1), 30))


def test_nobody_accepts_outlines_or_corrects_a_picture_that_they_have_not_seen(clinic, out):
    desk = desk_at(out)
    accept, correct = change_of(desk, "a.png", verdict="accepted"), change_of(desk, "b.png", eye(2))
    note = change_of(desk, "anna/left.png", note="ask again")
    segment(add_photos(clinic, {"b.png": 30}), out, cup_offset=0.1)
    assert desk.save(note)["entry"][5] == "ask again"
    for change, cause in [(accept, "new outlines"), (correct, "another picture")]:
        with pytest.raises(ConflictError, match=cause):
            desk.save(change)


def test_photos_are_found_beside_a_folder_that_moved_with_them_or_where_a_person_says(tmp_path, clinic, out):
    (moved := tmp_path / "moved").mkdir()
    clinic, out = (folder.rename(moved / folder.name) for folder in (clinic, out))
    desk = desk_at(out)
    assert not desk.state("a")["missing"]
    elsewhere = add_photos(clinic.rename(tmp_path / "elsewhere"), {"b.png": 30, "stranger.png": 31})
    assert desk.state("a")["missing"]
    assert relocate(desk.results, elsewhere) == 2
    assert [desk.state(row.id)["missing"] for row in desk.results.ordered()] == [False, False, True]
