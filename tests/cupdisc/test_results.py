from html.parser import HTMLParser
from urllib.parse import unquote

import numpy as np
import pytest
from generated import eye_mask, read_rows, segmentation_of
from PIL import Image

from cupdisc.errors import CupdiscError
from cupdisc.labels import read_label
from cupdisc.report import save_card, write_report
from cupdisc.results import ResultFolder
from cupdisc.segmentation import Failure

RESULT = segmentation_of(eye_mask())


def write(folder, outcomes):
    results = ResultFolder(folder, outcomes)
    with results.table() as add_row:
        cards = [save_card(results, name, outcome) for name, outcome in outcomes.items()]
        for card in cards:
            add_row(card.row)
    write_report(results, cards)
    return read_rows(folder / "measurements.csv")


def tags_of(page):
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page.read_text(encoding="utf-8"))
    return tags


def test_a_mask_holds_classes_shows_in_colour_and_reads_back_as_a_label(tmp_path):
    [row] = write(tmp_path, {"a/eye.1.jpg": RESULT})
    assert list(row.values())[:5] == ["a/eye.1.jpg", "ok", "", "masks/a/eye.1.png", "0.7"]
    with Image.open(tmp_path / row["mask"]) as mask:
        assert np.array_equal(mask, eye_mask())
        assert len(mask.convert("RGB").getcolors()) == 3
    assert np.array_equal(read_label([tmp_path / row["mask"]], (300, 400)), eye_mask())


def test_a_failed_photo_has_a_reason_and_no_mask_even_from_an_earlier_run(tmp_path):
    write(tmp_path, {"eye.jpg": RESULT})
    [row] = write(tmp_path, {"eye.jpg": Failure("no disc")})
    assert [value for value in row.values() if value] == ["eye.jpg", "failed", "no disc"]
    assert not list(tmp_path.glob("*/eye.*"))


def test_names_that_would_clash_get_masks_of_their_own(tmp_path):
    names = ["eye.jpg", "eye.png", "EYE.JPG", "eye.jpg.png"]
    rows = write(tmp_path, dict.fromkeys(names, RESULT))
    assert len({row["mask"].lower() for row in rows}) == len(list(tmp_path.glob("masks/*"))) == 4


def test_a_users_own_masks_are_never_overwritten(tmp_path):
    (tmp_path / "masks").mkdir()
    with pytest.raises(CupdiscError, match="not written by cupdisc"):
        ResultFolder(tmp_path, ["eye.jpg"])


def test_file_names_stay_text_in_the_table_and_the_report(tmp_path):
    names = ["=1+1.jpg", '<script>"ojo" #1%.jpg', "眼, 左.jpg"]
    rows = write(tmp_path, dict.fromkeys(names, RESULT))
    assert [row["file"] for row in rows] == ["./=1+1.jpg", *names[1:]]
    tags = tags_of(tmp_path / "report.html")
    assert "script" not in dict(tags)
    assert [(tmp_path / unquote(at["src"])).is_file() for tag, at in tags if tag == "img"] == [True] * 3


def test_the_report_draws_each_outline_where_it_lies(tmp_path):
    write(tmp_path, {"eye.jpg": RESULT})
    [_, cup] = [at["points"] for tag, at in tags_of(tmp_path / "report.html") if tag == "polygon"]
    # The preview is 400 photo pixels wide, starts 50 above the photo, and is drawn 1000 units wide.
    points = np.array(cup.split(), float).reshape(-1, 2) * 0.4 - (0, 50)
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([238, 85, 262, 155], abs=1.5)
