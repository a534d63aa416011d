import pytest

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import Case
from cupdisc.io.diagnoses import read_diagnoses

NAMES = ("a.jpg", "007.jpg", "x/día.jpg", "x/c.jpg", "y/c.jpg")


def read(folder, text, **options):
    (folder / "table.csv").write_text(text, encoding="utf-8-sig")
    cases = [Case(name, folder / "images" / name, ()) for name in NAMES]
    return read_diagnoses(folder / "table.csv", cases, **options)


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("a", "a.jpg"),
        ("A.JPG ", "a.jpg"),
        ("7", "007.jpg"),
        ("7.0", "007.jpg"),
        ("DI\u0301A.jpg", "x/día.jpg"),
        ("y\\c", "y/c.jpg"),
        ("images/y/c.jpg", "y/c.jpg"),
        ("C:\\Study\\x\\c.jpg", "x/c.jpg"),
    ],
)
def test_a_photo_may_be_named_in_any_way_that_only_it_fits(tmp_path, cell, name):
    assert read(tmp_path, f"Name, Glaucoma\n{cell},Yes\n") == {name: True}


def test_rows_that_match_no_photo_are_counted_and_named(tmp_path, caplog):
    assert read(tmp_path, "file,glaucoma\nz/c.jpg,1\na,normal\nb,0\nundiagnosed,\n") == {"a.jpg": False}
    assert "none of the photos: 2, namely z/c.jpg (row 2), b (row 4)" in caplog.text


def test_columns_and_values_can_be_named(tmp_path):
    text = "Image Name,Patient,Label,Quality Score,\na.jpg,0,GON+,6.18,\n007.jpg,1,GON-,5.31,\n"
    options = {"titles": {"file": "image name", "glaucoma": "Label"}, "positive": ["GON+"]}
    assert read(tmp_path, text, **options) == {"a.jpg": True, "007.jpg": False}
    with pytest.raises(CupdiscError, match="--negative"):
        read(tmp_path, text := text + "x/c.jpg,2,suspect,,\n", **options)
    assert read(tmp_path, text, negative=["GON-"], **options) == {"a.jpg": True, "007.jpg": False}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,glaucoma\na,1\nb,suspect\n", "whether suspect, in row 3"),
        ("file,glaucoma\na,1\n\nA,0\n", "two values of glaucoma, in rows 2 and 4"),
        ("file,glaucoma\nc,1\n", "row 2 .* fits x/c.jpg, y/c.jpg; give its path"),
        ("file,age\n", "no column glaucoma or diagnosis, only file, age; name it with --column glaucoma="),
        ("", "no column file or name; name the photos' column with --column file="),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause_the_row_and_the_remedy(tmp_path, text, cause):
    with pytest.raises(CupdiscError, match=cause):
        read(tmp_path, text)
