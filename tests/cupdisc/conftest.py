import pytest
from studies import add_photos, segment


@pytest.fixture
def clinic(tmp_path):
    return add_photos(tmp_path / "clinic", {"a.png": 1, "b.png": 2, "anna/left.png": 3})


@pytest.fixture
def out(tmp_path, clinic):
    segment(clinic, tmp_path / "out")
    return tmp_path / "out"
