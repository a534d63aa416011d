"""The reports, opened from disk in headless Chromium."""

import json

import numpy as np
import pytest
from generated import cupdisc_command, eye_mask, read_rows, save, segmentation_of, write
from msgspec.structs import replace
from pages import NAMES, eventually
from selenium.webdriver import Keys
from selenium.webdriver.common.by import By

from cupdisc.study.batch import Batch
from cupdisc.study.drawings import as_json
from cupdisc.study.opening import open_results
from cupdisc.study.records import Result, Source
from cupdisc.study.views import Views


def report_of(folder, names):
    batch = Batch(
        folder,
        {name: folder / "in" / str(at) for at, name in enumerate(names)},
        model="m",
        model_folder=folder,
        run=None,
    )
    with batch.finishing():
        for name in names:
            batch.add(batch.prepare(name, segmentation_of(eye_mask())))
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def large_report(tmp_path_factory):
    """10,000 photos. Photo n has the vCDR n / 10,000; each tenth failed, and the next is to be reviewed."""
    address = report_of(folder := tmp_path_factory.mktemp("large"), ["0000.jpg"])
    results = open_results(folder)
    with results.locked():
        result = results.rows["0000"].whole_result()
        for n in range(10_000):
            values = as_json({"vcdr": n / 10_000, "hcdr": 1 - n / 10_000})
            status, reason = ("review", f"too dark; cause {n // 10 % 20}") if n % 10 == 1 else ("ok", "")
            drawing = replace(result.drawing, vcdr=n / 10_000, measurements=values)
            its = replace(result, id=f"{n:04}", status=status, reason=reason, drawing=drawing)
            results.add(
                Source(its.id, f"{n:04}.jpg", ""),
                its if n % 10 else Result(its.id, "failed", "no disc: too dark"),
            )
    Views(results).write()
    return address


def test_names_stay_text_and_outlines_lie_on_their_discs_and_can_be_hidden(tmp_path, page):
    page.driver.get(report_of(tmp_path, NAMES))
    page.shows("main .file", *NAMES)
    assert (page.texts("main .vcdr"), page.driver.title) == (["vCDR 0.70"] * 3, "cupdisc report")
    assert page.texts("main .interval")[0].startswith("90% interval 0.68 to 0.72")
    page.pictures_load("main img")

    # The preview is 400 photo pixels wide, and starts 50 above the photo.
    cup, picture = page.find("main .cup"), page.find("main img").rect
    box = np.array(
        [cup.rect["x"] - picture["x"], cup.rect["y"] - picture["y"], cup.rect["width"], cup.rect["height"]]
    )
    assert box * 400 / picture["width"] == pytest.approx([238, 135, 24, 70], abs=3)
    page.find("#outlines").click()
    assert not cup.is_displayed()


def test_a_card_opens_a_large_view_that_cannot_change_anything(tmp_path, page):
    page.driver.get(report_of(tmp_path, NAMES))
    page.shows("main .file", *NAMES)
    page.find("main a").click()
    page.press("a", Keys.RIGHT)
    page.shows("#facts .file", NAMES[1])
    page.find("#measurements summary").click()
    page.says("#measurements", "Horizontal CDR0.300")
    assert page.texts("#accept, .handle") == []
    assert b"/in/" not in (tmp_path / "report.html").read_bytes()


def test_the_summary_counts_all_photos_while_the_page_holds_few(page, large_report):
    page.driver.get(large_report)
    page.says("#counts", "10000 photos: 8000 ok, 1000 to review, 1000 failed")
    assert [bar.partition(": ")[2] for bar in page.texts("#histogram title")] == ["400 ok, 50 to review"] * 20
    assert "median 0.50, quartiles 0.25 and 0.75" in page.texts("#quartiles")[0]
    assert "Photos" in page.texts("#histogram text")
    page.shows(".position", "1 to 120 of 10000", "1 to 120 of 10000")
    assert len(page.texts("main figure")) == 120
    assert [name for name in page.texts("option") if "_" in name] == []


def test_a_reload_and_the_back_button_keep_the_order_the_filter_and_the_page(page, large_report):
    page.driver.get(large_report)
    page.shows("main .file", "0000.jpg")
    page.choose(sort="Horizontal CDR", status="review")
    page.shows("main .file", "9991.jpg")
    for position in ("121 to 240 of 1000", "241 to 360 of 1000"):
        page.find(".pager .next").click()
        page.shows(".position", position)
    top = page.driver.execute_script("return scrollY")
    page.press(Keys.SPACE)
    eventually(lambda: page.driver.execute_script("return scrollY") > top, True)
    page.driver.refresh()
    page.shows("main .file", "7591.jpg")
    page.driver.back()
    page.shows("main .file", "8791.jpg")
    page.choose(order="descending", least="0.5", most="0.503")
    eventually(lambda: page.texts("main .file"), ["5001.jpg", "5011.jpg", "5021.jpg"])


def test_every_reason_is_listed_and_shows_as_many_cards_as_it_counts(page, large_report):
    page.driver.get(f"{large_report}#status=ok")
    eventually(lambda: len(page.texts("#reasons li")), 22)
    for reason, position in [("too dark", "1 to 120 of 1000"), ("cause 1", "1 to 50 of 50")]:
        page.driver.find_element(By.LINK_TEXT, reason).click()
        page.shows(".position", position)


def test_evaluate_shows_its_plots_and_the_worst_case_first(tmp_path, page, retina, retina_result):
    for name, shift in [("a", 0), ("b", 40), ("c", 10)]:
        save(retina if name != "c" else retina[:, ::-1], tmp_path / f"images/{name}.bmp")
        mask = np.roll(retina_result.mask, shift, axis=0)
        save(mask if name != "c" else mask[:, ::-1], tmp_path / f"masks/{name}.png")
    (tmp_path / "diagnoses.csv").write_text("file,glaucoma\na.bmp,1\nb.bmp,0\n")
    result = cupdisc_command(
        "evaluate", tmp_path, "-o", tmp_path / "out", "--diagnoses", tmp_path / "diagnoses.csv"
    )
    assert "AUC of vCDR for glaucoma: 0.500" in result.stdout
    assert json.loads((tmp_path / "out/scores.json").read_text())["auc"]["count"] == 2
    page.driver.get((tmp_path / "out/report.html").as_uri())
    page.shows("main .file", "b.bmp", "c.bmp", "a.bmp")
    assert page.each(".plot", "e.alt.split(' ')[0]") == ["Dice", "Bland-Altman", "ROC"]
    page.pictures_load(".plot")
    worst = read_rows(tmp_path / "out/scores.csv")[1]
    assert page.texts("main .scores")[0].startswith(f"Dice: disc {float(worst['disc_dice']):.2f}"[:-1])
    assert page.texts("main .diagnosis") == ["Diagnosis: no glaucoma", "Diagnosis: glaucoma"]
    assert page.each("main .beneath, main .truth", "getComputedStyle(e).stroke")[:2] == [
        "rgb(0, 0, 0)",
        "rgb(255, 255, 255)",
    ]
    page.says("#counts", "the scores in scores.csv")


def test_diagnoses_alone_give_an_roc_curve(tmp_path, page, small_retina):
    save(small_retina, tmp_path / "in/case.bmp")
    save(small_retina, tmp_path / "in/control.bmp")
    save(small_retina * 0, tmp_path / "in/failed.bmp")
    table = write(tmp_path / "table.csv", b"name,diagnosis\ncase,glaucoma\ncontrol,normal\nfailed,0\n")
    result = cupdisc_command("evaluate", tmp_path / "in", "-o", tmp_path / "out", "--diagnoses", table)
    assert (result.exit_code, "AUC of vCDR for glaucoma: 0.500" in result.stdout) == (1, True)
    assert "Without: 1. No diagnosis, and left out: 0. Failed, and left out: 1." in result.stdout
    page.driver.get((tmp_path / "out/report.html").as_uri())
    page.shows("main .file", "case.bmp", "control.bmp")
    assert (len(page.texts(".plot")), len(page.texts("main img"))) == (1, 2)
