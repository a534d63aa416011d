import distilling
import numpy as np
import pytest
import torch
from generated import BUNDLE, dice, save

from cupdisc.cases import find_cases
from cupdisc.labels import read_label
from cupdisc.model import load_model
from cupdisc.workflows import parse_configs


def test_the_flip_average_turns_each_result_back():
    networks = [torch.nn.Identity(), torch.nn.ReLU()]
    crop = torch.arange(-6.0, 6).view(1, 1, 3, 4)
    assert torch.equal(distilling.FlipAverage(networks)(crop), (crop + crop.relu()) / 2)


def test_the_teacher_labels_only_good_photos_of_the_train_split(tmp_path, small_retina):
    photos = {
        "acrima/images/good.png": (small_retina, "train"),
        "mexico/images/dark.png": (small_retina // 8, "train"),
        "mexico/images/held out.png": (small_retina, "test"),
    }
    for name, (pixels, _) in photos.items():
        save(pixels, tmp_path / name)
    rows = "".join(f"{name},{split}\n" for name, (_, split) in photos.items())
    (tmp_path / "splits.csv").write_text(f"file,split\n{rows}")
    distilling.label_photos(BUNDLE, [BUNDLE], tmp_path, tmp_path / "labels")
    assert [folder.name for folder in (tmp_path / "labels").iterdir()] == ["acrima"]
    [case] = find_cases(tmp_path / "labels/acrima")
    label, plain = read_label(case.labels, None), load_model(BUNDLE).segment(small_retina)
    assert min(dice(label > 0, plain.disc), dice(label == 2, plain.cup)) > 0.9


def test_the_student_is_the_shipped_network():
    assert (
        parse_configs(BUNDLE, ["train", "student"]).get_parsed_content("settings")
        == load_model(BUNDLE).settings
    )


def test_the_teachers_transformer_learns_at_its_own_rate():
    parser = parse_configs(BUNDLE, ["train", "teacher"], pretrained=False, device="cpu")
    network, optimizer = (parser.get_parsed_content(name) for name in ("network", "optimizer"))
    rest, transformer = optimizer.param_groups
    assert sum(parameter.numel() for parameter in transformer["params"]) > 21e6
    assert len(rest["params"]) + len(transformer["params"]) == len(list(network.parameters()))
    assert transformer["lr"] / rest["lr"] == pytest.approx(parser["encoder_learning_rate"] / 0.002)
    network(torch.rand(2, 3, 64, 64)).square().mean().backward()
    assert np.all([parameter.grad.any() for parameter in network.encoder.deep.blocks[0].mlp.parameters()])
