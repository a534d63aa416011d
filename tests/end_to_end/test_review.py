"""`cupdisc review`, in headless Chromium."""

import shutil
import subprocess
import sys
from urllib.parse import quote, urlsplit

import forms
import numpy as np
import pytest
from generated import cupdisc_command, dice, eye_mask, save, write
from pages import NAMES, eventually
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from studies import add_photos, mask_of, review, segment, table, with_cup

from scripts.browser import reviewing


@pytest.fixture(scope="module")
def segmented(tmp_path_factory, small_retina):
    folder = tmp_path_factory.mktemp("study")
    save(small_retina, folder / "photos/plain.png")
    write(folder / "photos/turned.jpg", forms.turned(small_retina, "JPEG", 6, quality=95))
    write(folder / "photos/scan.dcm", forms.dicom(small_retina, PixelSpacing=[0.02, 0.02]))
    save(small_retina // 5, folder / "photos/dark.png")
    save(small_retina[:, 300:], folder / "photos/macula.png")
    cupdisc_command("segment", folder / "photos", "-o", folder / "out")
    return folder


@pytest.fixture
def out(tmp_path, segmented):
    return shutil.copytree(segmented / "out", tmp_path / "out")


@pytest.fixture
def address(out):
    with reviewing(out, "--grader", "Anna") as (address, _):
        yield address


def visit(page, address, file):
    page.driver.get(f"{address}#sort=file&photo={quote(file.rpartition('.')[0])}")
    page.opens(file)


def row_becomes(out, file, **cells):
    eventually(lambda: {name: table(out)[file][name] for name in cells}, cells)


def extents(region):
    """Left, top, right and bottom."""
    rows, columns = np.nonzero(region)
    return np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])


@pytest.mark.parametrize(
    ("file", "pointer"), [("plain.png", "touch"), ("turned.jpg", "mouse"), ("scan.dcm", "pen")]
)
def test_a_drag_reaches_the_mask_and_the_row_and_outlives_a_reload(
    page, out, address, small_retina, file, pointer
):
    before = mask_of(out, file)
    visit(page, address, file)
    for x, y in [(112, 220), (200, 170)]:  # the picture lies under its outlines
        eventually(
            lambda x=x, y=y: np.allclose(page.colour_at(x + 0.5, y + 0.5), small_retina[y, x], atol=12), True
        )
    page.drag_handle("cup: top", 0, -10, pointer=pointer)
    row_becomes(out, file, verdict="corrected", outlined_by="person", status="ok", reviewed_by="Anna")
    after, row = mask_of(out, file), table(out)[file]
    assert np.array_equal(after > 0, before > 0)
    assert (extents(after == 2) - extents(before == 2)).tolist() == pytest.approx([0, -10, 0, 0], abs=1)
    assert float(row["vcdr"]) == pytest.approx(
        (after == 2).any(axis=1).sum() / after.any(axis=1).sum(), abs=1e-4
    )
    assert bool(row["cup_height_mm"]) == (file == "scan.dcm")
    top = page.handle("cup: top")
    page.driver.refresh()
    page.opens(file)
    page.shows("#facts .vcdr", f"vCDR {float(row['vcdr']):.2f}")
    assert page.handle("cup: top") == pytest.approx(top, abs=4)


def test_the_numbers_follow_a_drag_and_the_cup_stays_inside_the_disc(page, out, address):
    before = mask_of(out, "plain.png")
    visit(page, address, "plain.png")
    page.drag_handle("cup: scale", 45, 45, release=False)
    page.shows("#facts .vcdr", "vCDR 1.00")
    assert np.linalg.norm(page.handle("cup: right") - page.handle("disc: right")) < 5
    assert table(out)["plain.png"]["verdict"] == ""
    ActionBuilder(page.driver).clear_actions()
    row_becomes(out, "plain.png", vcdr="1.0")
    assert np.array_equal(mask_of(out, "plain.png") > 0, before > 0)


def test_moving_undoing_redoing_no_cup_and_the_models_outlines(page, out, address):
    before, vcdr = mask_of(out, "plain.png"), table(out)["plain.png"]["vcdr"]
    visit(page, address, "plain.png")
    page.drag(page.handle("cup: left"))  # a click is no correction
    page.drag_handle("cup: move", 6, 0)
    row_becomes(out, "plain.png", verdict="corrected", vcdr=vcdr)
    moved = mask_of(out, "plain.png")
    assert dice(moved == 2, np.roll(before == 2, 6, axis=1)) > 0.99
    for key, verdict, no_cup, mask in [
        ("z", "", "", before),
        ("y", "corrected", "", moved),
        ("n", "corrected", "True", before.clip(0, 1)),
        ("m", "", "", before),
    ]:
        page.press(key)
        row_becomes(out, "plain.png", verdict=verdict, no_cup=no_cup)
        assert np.array_equal(mask_of(out, "plain.png"), mask)
    page.find("#history summary").click()
    eventually(lambda: len(page.texts("#history li")), 5)
    page.find("#history li:last-child button").click()
    row_becomes(out, "plain.png", verdict="corrected")
    assert np.array_equal(mask_of(out, "plain.png"), moved)


def test_the_keyboard_alone_corrects_sets_the_side_and_notes(page, out, address):
    before = mask_of(out, "plain.png")
    visit(page, address, "plain.png")
    page.press("d", *[Keys.UP] * 8, Keys.ESCAPE, "e", "t", "=a <b>notch</b>", Keys.ENTER, "a")
    page.opens("scan.dcm")
    row_becomes(out, "plain.png", verdict="corrected", eye="right", review_note="'=a <b>notch</b>")
    assert (extents(mask_of(out, "plain.png")) - extents(before)).tolist() == [0, -4, 0, 0]
    page.press(Keys.ESCAPE)
    page.shows("main .note", "=a <b>notch</b>")


def test_the_queue_starts_with_the_doubtful_and_one_key_decides(page, out, address):
    page.driver.get(f"{address}#verdict=none")
    page.shows("main .file", "dark.png", "macula.png")
    page.pictures_load("main img")
    assert len(page.texts("main img")) == 5  # the failed photo's too
    page.find("#start").click()
    page.opens("dark.png")
    page.press("a")
    page.opens("macula.png")
    page.press("a")
    page.says("#hint", "no outlines to accept")
    page.press("4")
    page.says("#progress", "2 of 5 decided")
    row_becomes(out, "macula.png", status="failed", verdict="rejected", reason="the photo shows no disc")
    row_becomes(out, "dark.png", status="ok", verdict="accepted", reason="", outlined_by="model")
    page.press("z")
    page.opens("macula.png")
    page.press("r", "an eyelid", Keys.ENTER)
    row_becomes(out, "macula.png", reason="an eyelid")
    page.shows("#position", "3 of 5")
    shown = page.texts("#facts .file")
    page.driver.refresh()
    page.shows("#position", "1 of 3")
    assert page.texts("#facts .file") == shown
    page.driver.back()
    page.shows(".position", "1 to 3 of 3")
    assert page.find("[name=verdict]").get_attribute("value") == "none"


def test_looking_changes_nothing(page, out, address):
    visit(page, address, "dark.png")
    width = lambda: (page.on_screen(100, 0) - page.on_screen(0, 0))[0]  # noqa: E731
    near, corner = width(), page.on_screen(0, 0)
    page.drag(np.array([30, 100]), np.array([70, 130]))
    assert page.on_screen(0, 0) - corner == pytest.approx([40, 30], abs=1)
    page.press("+")
    assert width() == pytest.approx(1.3 * near, rel=0.01)
    fingers = ActionBuilder(page.driver, duration=0)
    for name, start, end in [("first", 100, 50), ("second", 200, 250)]:
        finger = fingers.add_pointer_input("touch", name)
        finger.create_pointer_move(0, start, 90, origin="viewport")
        finger.create_pointer_down(button=0)
        finger.create_pointer_move(0, end, 90, origin="viewport")
        finger.create_pointer_up(0)
    fingers.perform()
    assert width() == pytest.approx(2.6 * near, rel=0.02)
    page.press("w", "f", "b")
    assert (page.on_screen(706, 0) - page.on_screen(0, 0))[0] == pytest.approx(
        page.find("#stage").rect["width"], abs=2
    )
    assert page.each("canvas", "e.style.filter")[0].startswith('url("#red-free") brightness(')
    for hold, opacity in [(ActionChains.key_down, "0"), (ActionChains.key_up, "1")]:
        hold(ActionChains(page.driver), "h").perform()
        assert page.each("#stage > svg", "getComputedStyle(e).opacity") == [opacity]
    assert (out / "cupdisc-records/reviews.jsonl").read_bytes().count(b"\n") == 1


def test_a_photo_with_no_outlines_can_be_drawn_from_nothing(page, out, address):
    visit(page, address, "macula.png")
    eventually(lambda: page.colour_at(200, 250)[0] > 100, True)
    page.press("o")
    page.drag(page.on_screen(200, 200), page.on_screen(200, 300))
    row_becomes(out, "macula.png", status="ok", reason="only the disc was drawn", vcdr="")
    page.drag(page.on_screen(180, 250), page.on_screen(220, 250))
    row_becomes(out, "macula.png", status="ok", reason="", verdict="corrected", model="")
    mask, drawn = mask_of(out, "macula.png"), eye_mask((500, 406), (200, 250), (50, 50), (20, 20))
    assert min(dice(mask > 0, drawn > 0), dice(mask == 2, drawn == 2)) > 0.98
    assert (out / "previews/macula.jpg").is_file()


def test_a_click_on_the_right_disc_outlines_it_there(tmp_path, page, small_retina):
    save(np.hstack([small_retina[:, :350]] * 2), tmp_path / "photos/pair.png")
    cupdisc_command("segment", tmp_path / "photos", "-o", out := tmp_path / "out")
    wrong = mask_of(out, "pair.png")
    with reviewing(out) as (address, _):
        visit(page, address, "pair.png")
        eventually(lambda: page.colour_at(200, 220)[0] > 100, True)
        page.press("p")
        page.drag(page.on_screen(350 + 125, 205))
        page.says("#hint", "Accept these outlines")
        page.press("a")
        row_becomes(out, "pair.png", verdict="accepted", outlined_by="model")
    cupdisc_command("segment", tmp_path / "photos", "-o", out, "--model", "svae_cup_seg")
    assert dice(mask_of(out, "pair.png") > 0, np.roll(wrong > 0, 350, axis=1)) > 0.95


def test_changes_made_while_the_server_is_gone_are_named_and_saved_when_it_is_back(page, out):
    with reviewing(out) as (address, server):
        visit(page, address, "plain.png")
        page.press("e")
        page.saved()
        server.kill()
        server.wait()
        page.drag_handle("cup: top", 0, -10)
        page.press("t", "kept", Keys.ENTER)
        page.shows("#saving", "Not saved: 2 changes")
        page.says("#notices", "The server has stopped")
    with reviewing(out, port=urlsplit(address).port) as (address, _):
        visit(page, address, "plain.png")
        row_becomes(out, "plain.png", verdict="corrected", eye="right", review_note="kept")
        page.saved()


def test_a_change_over_another_tabs_is_kept_and_offered(page, out, address):
    visit(page, address, "plain.png")
    page.drag_handle("cup: top", 0, -10, release=False)
    review(out, "plain.png", theirs := with_cup(mask_of(out, "plain.png"), 20))
    ActionBuilder(page.driver).clear_actions()
    page.says("#notices", "plain.png was changed elsewhere")
    assert np.array_equal(mask_of(out, "plain.png"), theirs)
    page.find("#notices button").click()
    eventually(lambda: int(table(out)["plain.png"]["cup_height_px"]) > 40, True)


def test_an_open_page_follows_a_batch_and_an_edited_mask(tmp_path, page, out, address):
    visit(page, address, "plain.png")
    save(with_cup(mask_of(out, "plain.png"), 20), out / "masks/plain.png")
    page.shows("#facts .status", "corrected")
    segment(add_photos(tmp_path / "more", {name: at for at, name in enumerate(NAMES[1:])}), out)
    page.says("#progress", "1 of 7 decided")
    visit(page, address, NAMES[2])
    page.press("a")
    row_becomes(out, NAMES[2], verdict="accepted")


def test_photos_that_have_moved_are_asked_for(tmp_path, page):
    segment(photos := add_photos(tmp_path / "photos", {"a.png": 1}), out := tmp_path / "out")
    moved = photos.rename(tmp_path / "moved away")
    with reviewing(out) as (address, _):
        visit(page, address, "a.png")
        page.says("#notices", "Where are the photos now?")
        page.find("#folder").send_keys(str(tmp_path / "nowhere"), Keys.ENTER)
        page.says("#notices", "does not exist")
        page.find("#folder").clear()
        page.find("#folder").send_keys(str(moved), Keys.ENTER)
        eventually(lambda: page.texts("#notices span"), ["Found 1 photo there."])
        eventually(lambda: page.colour_at(100, 55)[0] > 100, True)


def test_it_opens_the_browser_and_imports_no_heavy_library(tmp_path, out, monkeypatch):
    opener = write(tmp_path / "opener", b'#!/bin/sh\necho "$1" > "$0.address"\n')
    opener.chmod(0o755)
    monkeypatch.setenv("BROWSER", str(opener))
    command = [sys.executable, "-X", "importtime", "-m", "cupdisc", "review", out, "--port", "0"]
    with (
        (tmp_path / "log").open("w") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server,
    ):
        address = server.stdout.readline().split()[-1]
        eventually(lambda: [file.read_text().strip() for file in tmp_path.glob("*.address")], [address])
        server.terminate()
    imported = {line.rpartition("|")[2].strip() for line in (tmp_path / "log").read_text().splitlines()}
    assert (address.startswith("http://127.0.0.1:"), server.returncode, imported & {"torch", "monai"}) == (
        True,
        0,
        set(),
    )


def test_smoothing_takes_a_lump_off_the_outline_last_touched(page, out, address):
    oval = eye_mask((500, 706), (112, 220), (40, 55), (15, 20))
    review(out, "plain.png", np.maximum(oval, eye_mask((500, 706), (112, 277), (6, 8), (0.1, 0.1))))
    visit(page, address, "plain.png")
    page.drag(page.handle("disc: left"))
    page.press("s")
    eventually(lambda: int(table(out)["plain.png"]["disc_height_px"]) <= 113, True)
    smooth = mask_of(out, "plain.png")
    assert (dice(smooth > 0, oval > 0) > 0.985, np.array_equal(smooth == 2, oval == 2)) == (True, True)


def test_the_fovea_can_be_moved_or_put_out_of_view_and_outlasts_a_correction(page, out, address):
    visit(page, address, "plain.png")
    found = table(out)["plain.png"]["fovea_x_px"]
    assert len(page.texts("#stage .fovea")) == 1
    page.drag_handle("cup: top", 0, -5)
    row_becomes(out, "plain.png", verdict="corrected", fovea_x_px=found)
    page.press("v")
    eventually(lambda: page.colour_at(400, 300)[0] > 0, True)
    page.drag(page.on_screen(400, 300))
    eventually(lambda: float(table(out)["plain.png"]["fovea_y_px"]), pytest.approx(300, abs=2))
    assert float(table(out)["plain.png"]["disc_fovea_angle_deg"]) == pytest.approx(15.5, abs=1.5)
    page.press("v")
    stage = page.find("#stage").rect
    page.drag(np.array([stage["x"] + 2, stage["y"] + stage["height"] - 2]))
    row_becomes(out, "plain.png", verdict="corrected", fovea_x_px="")
    page.press("z", "z")
    row_becomes(out, "plain.png", fovea_x_px=found)
