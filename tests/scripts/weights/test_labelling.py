import numpy as np
from generated import BUNDLE, dice, save

from cupdisc.inference.bundle_configs import parse_configs
from cupdisc.inference.model import load_model
from cupdisc.inference.runtime import network_input
from cupdisc.io.cases import find_cases
from cupdisc.io.labels import read_label
from scripts.weights import labelling


def test_the_flip_average_turns_each_result_back():
    crop = np.arange(36.0).reshape(3, 4, 3)
    assert np.array_equal(labelling.flip_average(network_input)(crop), network_input(crop))
    corner = np.zeros((1, 3, 4))
    corner[0, 0, 0] = 4
    assert labelling.flip_average(lambda crop: corner)(crop)[0, ::2, ::3].tolist() == [[1, 1], [1, 1]]


def test_the_teacher_labels_only_good_photos_of_the_train_split(tmp_path, small_retina):
    photos = {
        "acrima/images/good.png": (small_retina, "train"),
        "mexico/images/dark.png": (small_retina // 8, "train"),
        "mexico/images/held out.png": (small_retina, "test"),
        "hygd/images/black.png": (small_retina * 0, "train"),
    }
    for name, (pixels, _) in photos.items():
        save(pixels, tmp_path / name)
    rows = "".join(f"{name},{split}\n" for name, (_, split) in photos.items())
    (tmp_path / "splits.csv").write_text(f"file,split\n{rows}")
    labelling.label_photos(BUNDLE, tmp_path, tmp_path / "labels", keep=lambda result: not result.reason)
    assert [folder.name for folder in (tmp_path / "labels").iterdir()] == ["acrima"]
    [case] = find_cases(tmp_path / "labels/acrima")
    label, plain = read_label(case.labels, None), load_model(BUNDLE).segment(small_retina)
    assert min(dice(label > 0, plain.disc), dice(label == 2, plain.cup)) > 0.9


def test_the_student_is_the_shipped_network():
    assert (
        parse_configs(BUNDLE, ["train", "student"]).get_parsed_content("settings")
        == load_model(BUNDLE).settings
    )
