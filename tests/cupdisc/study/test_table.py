import csv
import io
from pathlib import Path

import pytest
from generated import write
from studies import add_photos, eye, review, segment, table, with_cup

DIAGNOSES = {"a.png": "sí; Muñoz", "b.png": "-1,5", "anna/left.png": ""}


def save_as_a_spreadsheet(out, rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return write(out / "measurements.csv", text.getvalue().encode(encoding)).read_bytes()


def with_diagnoses(out):
    return [{"Diagnosis": DIAGNOSES[name], **row} for name, row in reversed(table(out).items())]


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"quoting": csv.QUOTE_ALL},
        {"delimiter": ";", "encoding": "cp1252"},
        {"delimiter": "\t", "encoding": "utf-16"},
    ],
)
def test_a_column_that_was_added_stays_with_its_photos(clinic, out, form):
    save_as_a_spreadsheet(out, with_diagnoses(out), **form)
    assert segment(add_photos(clinic, {"c.png": 4}).parent, out) == ["c.png"]  # and nothing in `out`
    review(out, "a.png", verdict="rejected")
    (out / "measurements.csv").unlink()
    segment(clinic, out, cup_offset=0.02)
    assert {name: row["Diagnosis"] for name, row in table(out).items()} == DIAGNOSES | {"clinic/c.png": ""}
    assert list(table(out)["a.png"])[-1] == "Diagnosis"


def test_a_table_that_was_open_during_a_review_undoes_no_verdict(clinic, out):
    stale = with_diagnoses(out)
    review(out, "a.png", with_cup(eye(1), 30))
    save_as_a_spreadsheet(out, stale)
    segment(clinic, out)
    assert [table(out)["a.png"][name] for name in ("vcdr", "verdict", "Diagnosis")] == [
        "0.5",
        "corrected",
        DIAGNOSES["a.png"],
    ]


def test_rows_that_were_filtered_out_keep_their_cells_and_other_edits_are_kept_and_named(clinic, out, caplog):
    save_as_a_spreadsheet(out, with_diagnoses(out))
    segment(clinic, out)
    row = table(out)["a.png"]
    saved = save_as_a_spreadsheet(out, [row | {"vcdr": "0.99", "Diagnosis": "no"}, row | {"file": "mean"}])
    segment(clinic, out)
    assert {name: row["Diagnosis"] for name, row in table(out).items()} == DIAGNOSES | {"a.png": "no"}
    assert table(out)["a.png"]["vcdr"] == row["vcdr"]
    assert saved in [file.read_bytes() for file in out.glob("cupdisc-records/kept/*.csv")]
    assert "only there: 3" in caplog.text


def test_a_column_with_the_name_of_one_of_cupdiscs_is_kept_apart(clinic, out):
    lines = (out / "measurements.csv").read_bytes().splitlines()
    write(
        out / "measurements.csv", b"\n".join([lines[0] + b",eye,", *(line + b",OD,7" for line in lines[1:])])
    )
    segment(clinic, out, eye="left")
    row = table(out)["a.png"]
    assert (row["eye"], row["eye (2)"], list(row.values())[-1]) == ("left", "OD", "7")


def test_a_table_that_cannot_be_read_is_kept(clinic, out, caplog):
    write(out / "measurements.csv", b"my own thoughts")
    segment(clinic, out)
    assert len(table(out)) == 3
    assert [file.read_bytes() for file in out.glob("cupdisc-records/kept/*.csv")] == [b"my own thoughts"]
    assert "has no column file" in caplog.text


def test_a_table_that_windows_holds_open_does_not_end_the_batch(clinic, out, monkeypatch, caplog):
    replace = Path.replace

    def as_on_windows(path, target):
        if target.name == "measurements.csv":
            raise PermissionError(13, "The file is being used by another process")
        return replace(path, target)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "replace", as_on_windows)
        assert segment(add_photos(clinic, {"c.png": 4, "d.png": 5}), out) == ["c.png", "d.png"]
    assert (len(table(out)), "open in another program" in caplog.text) == (3, True)
    assert (segment(clinic, out), len(table(out))) == ([], 5)
    assert not list(out.glob("cupdisc-records/kept/*"))
