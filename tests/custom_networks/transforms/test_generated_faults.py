import cv2
import numpy as np
import pytest
from generated import BUNDLE, dice, eye_mask

from custom_networks import transforms

COLOURS = np.array([(120, 50, 20), (200, 110, 50), (250, 230, 150)], np.uint8)
MASK = eye_mask((128, 128), (64, 64), (40, 40), (18, 18))


def sample(mask=MASK):
    image = COLOURS[mask]
    image[:, 60:62] //= 2  # a vessel
    return {"image": image, "label": np.dstack([mask > 0, mask == 2]) * np.uint8(255)}


def draws(transform, data, count=60):
    transform.set_random_state(0)
    return [transform(data) for _ in range(count)]


def test_the_warped_cup_is_the_pale_part_and_spans_the_range_while_the_rest_stays():
    before, heights = sample(), []
    before["image"] = cv2.GaussianBlur(COLOURS[MASK], (0, 0), 3)  # a real cup has no sharp edge
    before["image"][:, 60:62] //= 2
    for after in draws(transforms.RandCupWarpd(1), before):
        cup, pale = after["label"][..., 1] > 127, after["image"][..., 1] > 170
        cup[:, 58:64] = pale[:, 58:64] = False
        assert np.count_nonzero(cup ^ pale) < 0.08 * np.count_nonzero(MASK)
        assert after["no_cup"] == (not after["label"][..., 1].any())
        assert np.array_equal(after["image"][MASK == 0], before["image"][MASK == 0])
        assert (after["image"][30:98, 60, 0] < 0.65 * after["image"][30:98, 56, 0]).all()
        heights.append(cup.any(axis=1).sum() / 80)
    assert (min(heights), max(heights) > 0.85, any(0 < each < 0.25 for each in heights)) == (0, True, True)


def test_a_disc_without_an_outlined_cup_is_not_warped():
    data = sample(MASK.clip(0, 1))
    assert transforms.RandCupWarpd(1)(data) is data


def test_spoiling_grows_with_its_strength_and_leaves_padding_black():
    data = sample()
    data["image"][:10] = 0
    mild, strong = (
        np.array(
            [each["image"] for each in draws(transforms.RandSpoild(prob=1, strength=strength), data)], int
        )
        for strength in (0.2, 1)
    )
    assert np.abs(strong - data["image"]).mean() > 2 * np.abs(mild - data["image"]).mean() > 0
    assert not strong[:, :10].any()


def test_a_dull_disc_loses_its_brightness_and_a_false_one_gets_no_label():
    data = sample()
    data["label"] = data["label"][..., :1]
    levels = [each["image"][MASK == 1, 0].mean() for each in draws(transforms.RandDullDiscd(1), data)]
    assert np.median(levels) < 150
    small = sample(eye_mask((128, 128), (20, 64), (8, 8), (4, 4)))
    for each in draws(transforms.RandFalseDiscsd(1), small):
        assert np.array_equal(each["label"], small["label"])
        assert each["image"][64, 20].max() > 40  # the real one still shows


def test_a_panel_labels_each_of_its_discs():
    data = sample()
    for each in draws(transforms.RandPaneld(1), data | {"label": data["label"][..., :1]}, 8):
        disc = each["label"][..., 0] > 127
        assert cv2.connectedComponents(disc.view(np.uint8))[0] > 2
        assert dice(disc, each["image"][..., 0] > 160) > 0.9


def test_a_wide_field_fills_the_black_and_keeps_the_disc_in_place():
    data = sample(mask := eye_mask((128, 128), (50, 64), (4, 4), (2, 2)))
    data["image"][eye_mask((128, 128), (64, 64), (26, 26), (1, 1)) == 0] = 0
    results = [each["image"] for each in draws(transforms.RandWideFieldd(1), data, 20)]
    assert np.median([(image.max(axis=2) > 12).mean() for image in results]) > 0.7
    assert np.median([image[mask == 2, 1].mean() / image[56:58, 48:52, 1].mean() for image in results]) > 2


@pytest.mark.parametrize(("spoil", "quality"), [(lambda image: image, 1), (lambda image: image * 0, 0)])
def test_a_copys_quality_is_how_little_its_vcdr_has_moved(small_retina, spoil, quality):
    class Spoil(transforms.RandSpoild):
        def __call__(self, data):
            return {"image": spoil(data["image"])}

    copy = transforms.RandSpoiledCopyd(bundle_root=BUNDLE, transforms=[Spoil(prob=1, strength=1)])
    assert copy({"image": cv2.resize(small_retina[155:285, 47:177], (256, 256))})["label"].item() == quality
