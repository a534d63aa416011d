import shutil

import cv2
import numpy as np
import pytest
from generated import BUNDLE, SMALL, colour_locator, labelled_folder, save
from pages import Page

from cupdisc.inference.model import _load_version
from cupdisc.training.workflows import train
from scripts.browser import chromium


@pytest.fixture(scope="session")
def photos(tmp_path_factory, retina):
    """Three good photos, none square, around an unreadable one and one with no disc."""
    folder = tmp_path_factory.mktemp("photos")
    save(retina, folder / "a.png")
    (folder / "b broken.jpg").write_text("not a photo")
    save(np.zeros((300, 400, 3), np.uint8), folder / "c black.png")
    save(cv2.resize(retina[:, ::-1], None, fx=1.7, fy=1.7), folder / "more/d.JPG", quality=92)
    save(retina[300:590, 60:400], folder / "more/e.png")
    return folder


@pytest.fixture(scope="session")
def eyes(tmp_path_factory):
    return labelled_folder(tmp_path_factory.mktemp("eyes"), 24)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, eyes):
    """A small BEAL model that has learned painted eyes from random weights."""
    output = tmp_path_factory.mktemp("model")
    options = {
        "pretrained": False,
        "settings_changes": SMALL,
        "locator": colour_locator(),
        "learning_rate": 0.01,
    }
    train(BUNDLE, ["train"], output, dataset_dir=eyes, target_dir=eyes, epochs=3, epoch_length=50, **options)
    return output


@pytest.fixture(scope="module", autouse=True)
def no_model_of_another_module():
    """Some modules give a model another locator."""
    _load_version.cache_clear()


@pytest.fixture(scope="session")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not on the PATH")
    with chromium() as driver:
        yield driver


@pytest.fixture
def page(browser):
    browser.get("about:blank")
    browser.get_log("browser")
    yield Page(browser)
    assert [
        entry for entry in browser.get_log("browser") if entry["source"] in ("javascript", "security")
    ] == []
