import pytest

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import Case
from cupdisc.io.diagnoses import read_diagnoses


def read(folder, text, names=("a.jpg", "x/b.jpg", "x/c.jpg", "y/c.jpg")):
    (folder / "table.csv").write_text(text, encoding="utf-8-sig")
    return read_diagnoses(folder / "table.csv", [Case(name, folder / "images" / name, ()) for name in names])


def test_a_photo_may_be_named_in_any_way_that_is_unique(tmp_path):
    text = "Name, Glaucoma\na,Yes\nb.jpg,0\nc,1\nimages/y/c.jpg,normal\nanother,\n"
    assert read(tmp_path, text) == {"a.jpg": True, "x/b.jpg": False, "y/c.jpg": False}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("file,glaucoma\na,1\nb,suspect\n", "not suspect"),
        ("file,glaucoma\na,1\nb,1\n", "with and without glaucoma"),
        ("file,glaucoma\na,1\na,0\n", "gives a two values"),
        ("", "no column file or name"),
    ],
)
def test_a_table_that_cannot_be_used_says_why(tmp_path, text, cause):
    with pytest.raises(CupdiscError, match=cause):
        read(tmp_path, text)
