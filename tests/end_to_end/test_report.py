"""The reports, opened from disk in headless Chromium."""

import json
import os
import shutil

import numpy as np
import pytest
from generated import cupdisc_command, eye_mask, read_rows, save, segmentation_of
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from cupdisc.study.report import save_card, write_report
from cupdisc.study.results import ResultFolder

NAMES = [
    "</script><script>document.title='run'.jpg",
    "<img src=x onerror=document.title='run'>.jpg",
    '眼 "#1%?.jpg',
]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync"
    for flag in [
        *flags.split(),
        "disable-component-update",
        f"user-data-dir={tmp_path_factory.mktemp('user')}",
    ]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        driver.set_window_size(1300, 1400)
        driver.set_network_conditions(offline=True, latency=0, throughput=0)
        yield driver


@pytest.fixture
def page(browser):
    yield browser
    assert browser.get_log("browser") == []  # a script's error, or a file that did not load


@pytest.fixture(scope="module")
def large_report(tmp_path_factory):
    """10,000 photos. Photo n has the vCDR n / 10,000; each tenth failed, and the next is to be reviewed."""
    folder, result = tmp_path_factory.mktemp("large"), segmentation_of(eye_mask())
    results = ResultFolder(folder, {f"{n}.jpg": folder / "photo" for n in range(10_000)})
    row, card = results.save("0.jpg", result), save_card(results, "0.jpg", result)
    for n in range(10_000):
        if n % 10:
            status, reason = ("review", "too dark") if n % 10 == 1 else ("ok", "")
            results.add(
                row | {"file": f"{n}.jpg", "status": status, "reason": reason, "vcdr": n / 10_000}, card
            )
        else:
            results.add({"file": f"{n}.jpg", "status": "failed", "reason": "no disc"})
    write_report(results)
    return (folder / "report.html").as_uri()


def texts(page, selector):
    return page.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)", selector
    )


def choose(page, **values):
    for name, value in values.items():
        control = page.find_element(By.NAME, name)
        if control.tag_name == "select":
            Select(control).select_by_visible_text(value)
        else:
            control.send_keys(value)


def pictures_load(page, selector):
    script = "return [...document.querySelectorAll(arguments[0])].filter(image => image.naturalWidth).length"
    return WebDriverWait(page, 10).until(
        lambda _: page.execute_script(script, selector) == len(texts(page, selector))
    )


def test_names_stay_text_and_outlines_lie_on_their_discs_and_can_be_hidden(tmp_path, page):
    results, result = (
        ResultFolder(tmp_path, dict.fromkeys(NAMES, tmp_path / "photo")),
        segmentation_of(eye_mask()),
    )
    for name in NAMES:
        results.add(results.save(name, result), save_card(results, name, result))
    write_report(results)
    page.get((tmp_path / "report.html").as_uri())
    assert (texts(page, "main .file"), page.title) == (NAMES, "cupdisc report")
    assert texts(page, "main .vcdr") == ["vCDR 0.70"] * 3
    assert pictures_load(page, "main img")

    cup = page.find_element(By.CSS_SELECTOR, "main .cup")
    # The preview is 400 photo pixels wide, starts 50 above the photo, and is drawn 1000 units wide.
    points = np.array(cup.get_dom_attribute("points").split(), float).reshape(-1, 2) * 0.4 - (0, 50)
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([238, 85, 262, 155], abs=1.5)
    assert cup.is_displayed()
    page.find_element(By.ID, "outlines").click()
    assert not cup.is_displayed()


def test_the_summary_counts_all_photos_while_the_page_holds_few(page, large_report):
    page.get(large_report)
    assert "10000 photos: 8000 ok, 1000 to review, 1000 failed" in page.page_source
    bars = [bar.get_attribute("title") for bar in page.find_elements(By.CSS_SELECTOR, "#histogram > div")]
    assert [bar.partition(": ")[2] for bar in bars] == ["400 ok, 50 to review"] * 20
    assert "median 0.50, quartiles 0.25 and 0.75" in texts(page, "#quartiles")[0]
    assert len(texts(page, "main figure")) == 120
    page.find_element(By.ID, "next").click()
    assert (texts(page, "main .file")[0], texts(page, "#position")) == ("120.jpg", ["121 to 240 of 10000"])


def test_photos_are_sorted_and_filtered_by_status_and_measurement(page, large_report):
    page.get(large_report)
    choose(page, sort="vcdr")
    assert texts(page, "main .file")[:2] == ["1.jpg", "2.jpg"]
    choose(page, order="highest first")
    assert texts(page, "main .file")[0] == "9999.jpg"
    choose(page, status="review", measure="vcdr", least="0.5", most="0.503")
    assert texts(page, "main .file") == ["5021.jpg", "5011.jpg", "5001.jpg"]
    page.get(large_report)
    page.find_element(By.XPATH, "//button[.='no disc']").click()
    assert (set(texts(page, "main .status")), texts(page, "#position")) == ({"failed"}, ["1 to 120 of 1000"])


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
    page.get((tmp_path / "out/report.html").as_uri())
    plots = [plot.get_attribute("alt").split()[0] for plot in page.find_elements(By.CLASS_NAME, "plot")]
    assert plots == ["Dice", "Bland-Altman", "ROC"]
    assert pictures_load(page, "img[src]")
    assert texts(page, "main .file") == ["b.bmp", "c.bmp", "a.bmp"]
    worst = read_rows(tmp_path / "out/scores.csv")[1]
    assert texts(page, "main .scores")[0].startswith(f"Dice: disc {float(worst['disc_dice']):.2f}"[:-1])
    assert page.find_element(By.CSS_SELECTOR, "main .truth").get_dom_attribute("points")


def test_diagnoses_alone_give_an_roc_curve(tmp_path, page, small_retina):
    save(small_retina, tmp_path / "in/ill.bmp")
    save(small_retina * 0, tmp_path / "in/well.bmp")
    (tmp_path / "table.csv").write_text("name,diagnosis\nill,glaucoma\nwell,normal\n")
    result = cupdisc_command(
        "evaluate", tmp_path / "in", "-o", tmp_path / "out", "--diagnoses", tmp_path / "table.csv"
    )
    assert (result.exit_code, "AUC of vCDR for glaucoma: 1.000" in result.stdout) == (1, True)
    page.get((tmp_path / "out/report.html").as_uri())
    assert (len(texts(page, ".plot")), texts(page, "main .file")) == (1, ["ill.bmp", "well.bmp"])
