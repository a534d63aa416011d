"""The loop from suggestions to a new model, in headless Chromium."""

import cv2
import numpy as np
import pytest
from generated import cupdisc_command, save
from pages import eventually
from studies import mask_of, table

from scripts.browser import reviewing


@pytest.fixture
def out(tmp_path, small_retina):
    for number in range(13):
        save(
            cv2.resize(small_retina, None, fx=1 + number / 20, fy=1 + number / 20),
            tmp_path / f"p/{number}.jpg",
        )
    cupdisc_command("segment", tmp_path / "p", "-o", tmp_path / "out")
    return tmp_path / "out"


def press(page, label):
    def buttons():
        return [
            each
            for each in page.driver.find_elements("css selector", "#learning button")
            if each.text == label
        ]

    eventually(lambda: label in page.texts("#learning button:enabled"), True, seconds=120)
    buttons()[0].click()


def vcdr_of(out, names):
    return np.array([float(table(out)[name]["vcdr"]) for name in names])


def test_correct_ten_learn_apply_and_go_back_without_a_terminal(page, out):
    ten = sorted(cupdisc_command("suggest", out).stdout.split())
    others = sorted(table(out).keys() - ten)
    before = vcdr_of(out, others)
    with reviewing(out) as (address, _):
        page.driver.get(address)
        press(page, "Correct ten suggested photos")
        for name in ten:
            page.opens(name)
            if name == ten[4]:
                page.driver.refresh()
                page.opens(name)
                page.shows("#position", "5 of 10")
            rows = (mask_of(out, name) > 0).any(axis=1).sum()
            page.drag_handle("cup: top", 0, -0.14 * rows)
            page.press("a")
        page.says("#step-correct", "10 of 10 done")
        page.saved()
        drawn = {name: mask_of(out, name) for name in ten}

        press(page, "Learn")
        press(page, "Stop")
        page.says("#job", "it was stopped")
        press(page, "Learn")
        page.says("#job", "Learning…")
        press(page, "Apply learned-1")
        page.says("#findings summary", "size correction takes")
        page.pictures_load("#findings img")
        eventually(lambda: {table(out)[name]["model"].split()[0] for name in others}, {"learned-1"})
        assert vcdr_of(out, others) - before == pytest.approx(0.12, abs=0.05)

        press(page, "Apply beal_odoc_uda")
        eventually(lambda: list(vcdr_of(out, others)), list(before))
    assert all(np.array_equal(mask_of(out, name), mask) for name, mask in drawn.items())
