import numpy as np
import pytest
from generated import eye_mask, save
from PIL import Image

from cupdisc.errors import CupdiscError
from cupdisc.labels import read_label

MASK = eye_mask()


@pytest.mark.parametrize("values", [(0, 1, 2), (255, 128, 0), (0, 128, 255)])
def test_each_encoding_gives_the_same_label(tmp_path, values):
    file = save(np.array(values, np.uint8)[MASK], tmp_path / "mask.png")
    assert np.array_equal(read_label([file], MASK.shape), MASK)


@pytest.mark.parametrize("values", [(0, 1, 1), (0, 255, 255), (255, 0, 0), (255, 128, 128)])
def test_two_values_outline_the_disc_alone(tmp_path, values):
    file = save(np.array(values, np.uint8)[MASK], tmp_path / "mask.png")
    assert np.array_equal(read_label([file], MASK.shape), MASK > 0)


def test_a_grey_palette_is_read_by_its_greys_whatever_their_order(tmp_path):
    image = Image.fromarray(np.array([0, 2, 1], np.uint8)[MASK])
    image.putpalette(np.repeat([255, 0, 128], 3).tolist())
    image.save(tmp_path / "mask.png")
    assert np.array_equal(read_label([tmp_path / "mask.png"], MASK.shape), MASK)


def test_soft_maps_count_only_where_all_graders_agree(tmp_path):
    files = [
        save(np.where(part <= MASK, 255, 191).astype(np.uint8), tmp_path / f"{part}.png") for part in (1, 2)
    ]
    assert np.array_equal(read_label(files, MASK.shape), MASK)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("turned.png", MASK.T, "is 300x400 pixels, but its photo is 400x300"),
        ("swapped.png", np.array([0, 2, 1], np.uint8)[MASK], "has its cup around its rim"),
        ("blank.png", MASK * 0, "is blank"),
        ("lossy.jpg", MASK * 127, "holds .* lossless"),
    ],
)
def test_a_bad_mask_is_an_error_that_names_the_file(tmp_path, name, values, cause):
    with pytest.raises(CupdiscError, match=f"{name} {cause}"):
        read_label([save(values, tmp_path / name)], MASK.shape)
