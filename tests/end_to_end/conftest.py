import cv2
import numpy as np
import pytest
from generated import save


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
