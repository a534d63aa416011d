import cv2
import numpy as np
from generated import BUNDLE, save

from cupdisc.inference.model import load_model
from cupdisc.label_app.ranking import UncertaintySampling


def test_the_least_sure_photo_comes_first_a_failed_one_last_and_each_in_turn(tmp_path, small_retina):
    pictures = {"black": small_retina * 0, "sharp": small_retina, "blurred": cv2.blur(small_retina, (19, 19))}
    photos = {name: save(np.asarray(each), tmp_path / f"{name}.bmp") for name, each in pictures.items()}
    ranking = UncertaintySampling()
    offered = [ranking.next(load_model(BUNDLE), photos)[0] for _ in range(4)]
    assert offered == ["blurred", "sharp", "black", "blurred"]
