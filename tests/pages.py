"""Using a page as a person does."""

import time

import numpy as np
from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

NAMES = [
    "</script><script>document.title='run'.png",
    "<img src=x onerror=document.title='run'>.png",
    '眼 "#1%?&.png',
]


def eventually(look, expected, seconds=20):
    """Wait until something is as expected."""
    deadline = time.monotonic() + seconds
    while look() != expected and time.monotonic() < deadline:
        time.sleep(0.02)
    assert look() == expected


class Page:
    def __init__(self, driver):
        self.driver = driver

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        return self.driver.execute_script(
            f"return [...document.querySelectorAll(arguments[0])].map(e => {expression})", selector
        )

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def shows(self, selector, *texts):
        """Wait until the first elements of a kind have these texts."""
        eventually(lambda: self.texts(selector)[: len(texts)], list(texts))

    def says(self, selector, words):
        eventually(lambda: words in " ".join(self.texts(selector)), True)

    def pictures_load(self, selector):
        eventually(lambda: set(self.each(selector, "e.naturalWidth > 0")), {True})

    def choose(self, **values):
        for name, value in values.items():
            control = self.find(f"[name={name}]")
            if control.tag_name == "select":
                Select(control).select_by_visible_text(value)
            else:
                control.send_keys(value)

    def press(self, *keys):
        ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def opens(self, file):
        """Wait for a photo's large view."""
        self.shows("#facts .file", file)
        eventually(lambda: self.find("#note").is_enabled(), True)

    def on_screen(self, x, y):
        """Where a point of the photo is shown."""
        script = """const matrix = document.querySelector("#stage g").getScreenCTM();
        const { x, y } = new DOMPoint(...arguments).matrixTransform(matrix);
        return [x, y]"""
        return np.array(self.driver.execute_script(script, x, y))

    def colour_at(self, x, y):
        script = """const canvas = document.querySelector("canvas"), [x, y] = arguments;
        const { left, top } = canvas.getBoundingClientRect();
        return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data]"""
        return self.driver.execute_script(script, *self.on_screen(x, y).tolist())[:3]

    def handle(self, name):
        box = self.find(f'[aria-label="{name}"]').rect
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def drag(self, start, end=None, pointer="mouse", release=True):
        """Between places on the screen. Without an end, a click."""
        actions = ActionBuilder(self.driver, mouse=PointerInput(pointer, pointer), duration=0)
        actions.pointer_action.move_to_location(*map(round, start)).pointer_down()
        for share in () if end is None else (0.5, 1):
            actions.pointer_action.move_to_location(*map(round, start + share * (end - start)))
        if release:
            actions.pointer_action.pointer_up()
        actions.perform()

    def drag_handle(self, name, right, down, **options):
        """By pixels of the photo."""
        start = self.handle(name)
        self.drag(start, start + self.on_screen(right, down) - self.on_screen(0, 0), **options)

    def saved(self):
        self.shows("#saving", "✓ All saved")
