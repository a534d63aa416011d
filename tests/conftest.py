import numpy as np
import pytest
import skimage.data
from hypothesis import settings
from PIL import Image
from released import unpack

import cupdisc

pytest.register_assert_rewrite("pages")
settings.register_profile("repeatable", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def retina():
    """A real photo, cut so that it is not square."""
    return skimage.data.retina()[200:1200]


@pytest.fixture(scope="session")
def small_retina(retina):
    """The same photo at half its size, which is quicker to save and to read."""
    return np.asarray(Image.fromarray(retina).reduce(2))


@pytest.fixture(scope="session")
def retina_result(retina):
    return cupdisc.segment(retina)


@pytest.fixture(scope="session")
def release_0_6(tmp_path_factory):
    return unpack("0.6.0", tmp_path_factory.mktemp("release"))


@pytest.fixture
def all_ok(monkeypatch):
    """Painted eyes have no vessels, and would count as blurred."""
    monkeypatch.setattr("cupdisc.inference.segmentation.reasons_for_review", lambda *outlines, **facts: [])
