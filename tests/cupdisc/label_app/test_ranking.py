import cv2
import numpy as np
from generated import BUNDLE, save
from studies import PaintedModel, cups_study

from cupdisc.inference.model import load_model
from cupdisc.io.discovery import find_photos
from cupdisc.label_app.ranking import Offers, least_sure, widest_gap
from cupdisc.study.opening import open_results
from cupdisc.study.suggestions import suggest


def test_the_least_sure_photo_comes_first_a_failed_one_last_and_each_in_turn(tmp_path, small_retina):
    pictures = {"black": small_retina * 0, "sharp": small_retina, "blurred": cv2.blur(small_retina, (19, 19))}
    photos = {name: save(np.asarray(each), tmp_path / f"{name}.bmp") for name, each in pictures.items()}
    offers = Offers()
    offered = [offers.next(least_sure, load_model(BUNDLE), photos)[0] for _ in range(4)]
    assert offered == ["blurred", "sharp", "black", "blurred"]


def test_photos_are_suggested_as_by_the_command_also_after_a_restart(tmp_path, all_ok):
    out = cups_study(tmp_path, {f"{height}.png": height for height in (16, 22, 24, 30, 38, 40, 50)})
    photos, model, labelled = find_photos(tmp_path / "photos"), PaintedModel(), []
    for _ in range(4):
        labelled.append(Offers().next(widest_gap(lambda name: ""), model, photos, labelled)[0])
    assert labelled == [row.source.file for row in suggest(open_results(out), 4)]
