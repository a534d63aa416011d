import io

import openpyxl
import pytest
from generated import write

from cupdisc.core.errors import CupdiscError
from cupdisc.io import tables
from cupdisc.io.names import NameIndex
from cupdisc.io.photo_table import PhotoTable

CLEAN = "file,glaucoma\n007,1\nMuñoz día.jpg,0\n"


def workbook(rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["A sheet of notes"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(content)
    return content.getvalue()


FORMS = {
    "semicolons, cp1252": CLEAN.replace(",", ";").encode("cp1252"),
    "tabs, UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "sep line": ("sep=;\r\n" + CLEAN.replace(",", ";")).encode("utf-8-sig"),
    "title, empty rows": ("Our clinic, 2026\n\n" + CLEAN.replace("\n", ",,\n,,\n")).encode(),
    "capitals, spaces, quotes": CLEAN.replace("file,glaucoma", 'File , "GLAUCOMA"').encode(),
    "old Mac": CLEAN.replace("\n", "\r").encode(),
    "workbook": workbook([["Title"], [], ["file", "glaucoma"], ["007", 1], ["Muñoz día.jpg", 0]]),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_each_form_gives_the_clean_table(tmp_path, content):
    rows = PhotoTable(write(tmp_path / "table", content), "glaucoma").rows
    assert list(rows.values()) == [("007", "1"), ("Muñoz día.jpg", "0")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "has no column file"),
        (b"file,age\n", "no column glaucoma, only file, age"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "an .xls workbook"),
        (b'file,glaucoma\na,"1\nb,0\n', "cannot be read as a table"),
        (FORMS["workbook"][:-30], "Save it as CSV|has no column"),
    ],
)
def test_a_table_that_cannot_be_used_names_the_cause(tmp_path, content, cause):
    with pytest.raises(CupdiscError, match=cause):
        PhotoTable(write(tmp_path / "table", content), "glaucoma")


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("./=a.jpg", "=a.jpg"),
        ("7", "007"),
        ("X\\DI\u0301A.jpg ", "x/día.jpg"),
        ("b.jpg", "b.jpg"),
        ("B.JPG", None),
        ("c", None),
    ],
)
def test_a_name_is_matched_only_where_one_photo_fits(cell, name):
    assert NameIndex(["=a.jpg", "007", "x/día.jpg", "b.jpg", "B.jpg"]).find(cell) == name


def test_a_workbook_that_unpacks_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_MOST_BYTES", 2 * len(FORMS["workbook"]))
    with pytest.raises(CupdiscError, match="the limit for a table"):
        tables.read_table(write(tmp_path / "table.xlsx", FORMS["workbook"]))
