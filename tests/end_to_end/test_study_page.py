"""Visits, the rim's plot, the methods and the audit, in headless Chromium."""

from generated import read_rows
from pages import eventually
from studies import cups_study, table

from scripts.browser import reviewing

HEIGHTS = {
    "a_R_2020-01-01.png": 24,
    "a_R_2024-01-01.png": 36,
    "a_L_2024-01-01.png": 18,
    "b_L_2020-01-01.png": 30,
}


def test_the_report_shows_the_methods_a_patients_visits_and_the_rim(page, tmp_path):
    out = cups_study(tmp_path, HEIGHTS, names="{patient}_{eye}_{date}")
    page.driver.get(f"{(out / 'report.html').as_uri()}#photo=a_R_2020-01-01")
    page.shows("#facts .vcdr", "vCDR 0.40")
    assert page.texts("#methods p") == [(out / "methods.txt").read_text()]
    page.find("#measurements summary").click()
    eventually(lambda: page.each("#rim polyline", "e.points.length"), [13])
    page.press("g")
    page.shows("#visits th", "2020-01-01", "2024-01-01", "Right eye", "Left eye")
    assert page.each("#visits td", "e.querySelector('.vcdr')?.textContent ?? ''")[1:] == [
        "vCDR 0.40",
        "vCDR 0.60",
        "",
        "vCDR 0.30",
    ]
    page.pictures_load("#visits img")
    page.find("#visits tr:last-child a").click()
    page.shows("#facts .file", "a_L_2024-01-01.png")
    assert not page.find("#visits").is_displayed()


def test_an_audit_is_drawn_from_nothing(page, tmp_path):
    out = cups_study(tmp_path, {"a.png": 24})
    before = table(out)
    with reviewing(out, "--audit", "1", "--grader", "Anna") as (address, _):
        page.driver.get(f"{address}#photo=a")
        page.opens("Photo 1")
        assert not page.texts("#stage polygon, .vcdr")
        for corners in (((50, 25), (50, 85)), ((50, 40), (50, 70))):
            page.drag(*(page.on_screen(*corner) for corner in corners))
        page.saved()
        eventually((out / "audit.csv").exists, True)
    [row] = read_rows(out / "audit.csv")
    assert (row["second"], round(float(row["vcdr_bias"]), 1)) == ("grader Anna", -0.1)
    assert table(out) == before
