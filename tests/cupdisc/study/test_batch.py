import shutil

import numpy as np
import pytest
from generated import paint, save, write
from studies import add_photos, eye, mask_of, review, segment, table, with_cup

from cupdisc.study.opening import open_results
from cupdisc.study.views import Views


def test_a_later_batch_is_added_and_equal_names_stay_apart(tmp_path, clinic, out):
    first = mask_of(out, "a.png")
    second = add_photos(tmp_path / "second", {"a.png": 20, "c.png": 21})
    assert segment(second, out) == ["a.png", "c.png"]
    assert list(table(out)) == ["a.png", "anna/left.png", "b.png", "c.png", "second/a.png"]
    assert np.array_equal(mask_of(out, "a.png"), first)
    assert float(table(out)["second/a.png"]["disc_x_px"]) == 70
    assert segment(second.rename(tmp_path / "moved"), out) == segment(clinic, out) == []
    assert len(table(out)) == 5


@pytest.mark.parametrize(
    "happen",
    [
        lambda clinic: [file.touch() for file in clinic.rglob("*")] and clinic,
        lambda clinic: shutil.copytree(clinic, clinic.with_name("copy"), copy_function=shutil.copy),
        lambda clinic: clinic.rename(clinic.with_name("moved")),
        lambda clinic: clinic.parent,
        lambda clinic: clinic / "anna",
    ],
    ids=["touched", "copied", "moved", "from above", "from below"],
)
def test_the_same_photos_again_change_nothing(clinic, out, happen):
    review(out, "anna/left.png", with_cup(eye(3), 40))
    before = table(out)
    assert segment(happen(clinic), out) == []
    assert table(out) == before


def test_renamed_photos_take_their_corrections_along_even_in_a_swap(clinic, out):
    review(out, "a.png", corrected := with_cup(eye(1), 40))
    for old, new in [("a.png", "x.png"), ("b.png", "a.png"), ("x.png", "b.png"), ("anna", "anne")]:
        (clinic / old).rename(clinic / new)
    assert segment(clinic, out) == []
    assert {name: row["verdict"] for name, row in table(out).items()} == {
        "a.png": "",
        "anne/left.png": "",
        "b.png": "corrected",
    }
    assert np.array_equal(mask_of(out, "b.png"), corrected)


def test_a_copy_gets_a_row_of_its_own_that_starts_as_the_originals_stands(clinic, out):
    review(out, "a.png", corrected := with_cup(eye(1), 40))
    shutil.copy(clinic / "a.png", clinic / "twin.png")
    assert segment(clinic, out) == []
    assert np.array_equal(mask_of(out, "twin.png"), corrected)
    review(out, "twin.png", verdict="rejected", reason="a duplicate")
    assert [table(out)[name]["verdict"] for name in ("a.png", "twin.png")] == ["corrected", "rejected"]


def test_another_picture_in_a_photos_place_replaces_only_a_models_work(clinic, out):
    review(out, "a.png", corrected := with_cup(eye(1), 40))
    add_photos(clinic, {"a.png": 30, "b.png": 31})
    assert segment(clinic, out) == ["a.png", "b.png"]
    places = {name: (float(row["disc_x_px"]), row["verdict"]) for name, row in table(out).items()}
    assert places == {
        "a (earlier 1).png": (51, "corrected"),
        "a.png": (80, ""),
        "anna/left.png": (53, ""),
        "b.png": (81, ""),
    }
    assert np.array_equal(mask_of(out, "a (earlier 1).png"), corrected)
    assert segment(clinic, out) == []


def test_another_model_changes_only_what_nobody_has_settled(clinic, out):
    review(out, "a.png", verdict="accepted")
    review(out, "b.png", note="ask again")
    before, accepted = table(out), mask_of(out, "a.png")
    segment(clinic, out, cup_offset=0.1)
    assert table(out)["a.png"] == before["a.png"]
    assert np.array_equal(mask_of(out, "a.png"), accepted)
    noted = table(out)["b.png"]
    assert (noted["model"], noted["review_note"]) == ("painted 0.1", "ask again")
    assert float(noted["vcdr"]) == pytest.approx(float(before["b.png"]["vcdr"]) + 0.2, abs=0.04)


def test_a_pixel_size_that_is_given_later_also_holds_for_a_persons_outlines(clinic, out):
    review(out, "a.png", with_cup(eye(1), 40))
    segment(clinic, out, pixel_size=0.02, eye="left")
    assert [table(out)["a.png"][name] for name in ("cup_height_mm", "eye", "outlined_by")] == [
        "0.8",
        "left",
        "person",
    ]


def test_a_file_that_could_not_be_read_is_tried_again_and_a_picture_without_a_disc_is_not(clinic, out):
    write(clinic / "broken.png", b"half")
    save(paint(eye(1) * 0), clinic / "blank.png")
    assert [segment(clinic, out) for _ in range(2)] == [["blank.png", "broken.png"], ["broken.png"]]


def test_a_mask_that_is_no_rows_is_never_replaced(clinic, out):
    mine = write(out / "masks/new.png", b"mine")
    segment(add_photos(clinic, {"new.png": 9}), out)
    assert (mine.read_bytes(), table(out)["new.png"]["mask"]) == (b"mine", "masks/new.png.png")


def test_the_records_do_not_grow_with_each_model(clinic, out):
    review(out, "a.png", verdict="accepted")
    for step in range(20):
        segment(clinic, out, cup_offset=step / 1000)
    assert len((out / "cupdisc-records/photos.jsonl").read_bytes().splitlines()) < 130
    assert [len(file.read_bytes().splitlines()) < 40 for file in out.glob("cupdisc-records/drawings-*")] == [
        True
    ]
    assert table(out)["a.png"]["model"] == "painted 0.0"


def test_results_that_a_power_cut_took_are_named_and_made_again(clinic, out):
    before = table(out)
    review(out, "a.png", verdict="accepted")
    for file in out.glob("cupdisc-records/drawings-*"):
        file.write_bytes(bytes(100))
    Views(open_results(out)).write()
    assert [(row["status"], row["vcdr"]) for row in table(out).values()] == [
        ("ok", "0.4"),
        ("failed", ""),
        ("failed", ""),
    ]
    assert len(segment(clinic, out)) == 3
    assert table(out)["b.png"] == before["b.png"]
