import gzip

import cv2
import forms
import nrrd
import numpy as np
import pytest
from generated import dice, eye_mask, save, write
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from cupdisc.core.errors import CupdiscError
from cupdisc.io.labels import read_label
from cupdisc.io.labels.packed import PackedLabel

MASK = eye_mask()


def lines(region, width):
    """Along the edge of what is not 0."""
    contours, _ = cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return cv2.drawContours(np.zeros_like(region), contours, -1, 1, width)


def extents(label):
    return np.array([cv2.boundingRect((label >= part).view(np.uint8)) for part in (1, 2)])


@pytest.mark.parametrize("values", [(0, 1, 2), (255, 128, 0), (0, 128, 255), (0, 2, 1), (0, 255, 127)])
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
        save(np.where(part <= MASK, 255, 191).astype(np.uint8), tmp_path / f"{part}segSoftmap.png")
        for part in (1, 2)
    ]
    assert np.array_equal(read_label(files, MASK.shape), MASK)


@pytest.mark.parametrize(
    "colours",
    [
        [(0, 0, 0), (255, 0, 0), (0, 255, 0)],
        [(0, 0, 0), (0, 0, 255), (255, 0, 255)],
        [(0, 0, 0), (255, 0, 0), (0, 130, 0)],  # equally bright
        [(255, 255, 255), (128, 128, 128), (0, 0, 0)],
        [(0, 0, 0), (1, 1, 1), (2, 2, 2)],
        [(0, 0, 0, 0), (0, 0, 0, 128), (0, 0, 0, 255)],
        [(9, 9, 9, 0), (0, 255, 0, 90), (0, 0, 255, 90)],
    ],
)
def test_colour_masks_give_the_same_label(tmp_path, colours):
    file = save(np.array(colours, np.uint8)[MASK], tmp_path / "mask.png")
    assert np.array_equal(read_label([file], MASK.shape), MASK)


def test_a_cup_that_reaches_the_discs_edge_is_still_the_cup(tmp_path):
    mask = eye_mask(cup=(0.1, 0.1))
    mask[(mask > 0) & (eye_mask(centre=(250, 138), disc=(25, 35)) > 0)] = 2
    assert np.array_equal(read_label([save(np.uint8([0, 200, 90])[mask], tmp_path / "mask.png")], None), mask)


@pytest.mark.parametrize(
    ("suffix", "outside", "inside"), [(".png", 0, 1), (".png", 0, 255), (".bmp", 255, 0), (".jpg", 0, 255)]
)
def test_a_disc_and_a_cup_may_have_a_file_each(tmp_path, suffix, outside, inside):
    parts = (np.where(part <= MASK, inside, outside).astype(np.uint8) for part in (1, 2))
    files = [save(part, tmp_path / f"{index}{suffix}") for index, part in enumerate(parts)]
    assert np.array_equal(read_label(files, MASK.shape), MASK)
    with pytest.raises(CupdiscError, match=f"0{suffix} has a cup that does not lie inside"):
        read_label(files[::-1], MASK.shape)


def test_a_discs_file_may_hold_only_the_rim(tmp_path):
    files = [save(part == MASK, tmp_path / f"{part}.png") for part in (1, 2)]
    assert np.array_equal(read_label(files, MASK.shape), MASK)


@pytest.mark.parametrize("volume", [MASK.T, MASK.T[..., None].astype(np.int16), MASK.T[..., None] / 1])
def test_volumes_from_3d_slicer_give_the_same_label(tmp_path, volume):
    nrrd.write(str(tmp_path / "mask.nrrd"), volume)
    for file in (tmp_path / "mask.nrrd", write(tmp_path / "mask.nii.gz", gzip.compress(forms.nifti(volume)))):
        assert np.array_equal(read_label([file], MASK.shape), MASK)


def test_slicers_segments_may_overlap_and_be_cut_to_their_box(tmp_path):
    layers = np.stack([MASK == 2, MASK > 0]).transpose(0, 2, 1)[:, 210:290, 70:170, None].astype(np.uint8)
    header = {
        "kinds": ["list", "domain", "domain", "domain"],
        "space": "left-posterior-superior",
        "space directions": np.vstack([np.full(3, np.nan), np.eye(3)]),
        "Segmentation_ReferenceImageExtentOffset": "210 70 0",
        "Segment0_Name": "cup",
        "Segment1_Name": "disc",
    }
    nrrd.write(str(tmp_path / "eye.seg.nrrd"), layers, header)
    assert np.array_equal(read_label([tmp_path / "eye.seg.nrrd"], MASK.shape), MASK)


def test_a_lone_cup_from_slicer_is_not_taken_for_a_disc(tmp_path):
    nrrd.write(str(tmp_path / "eye.seg.nrrd"), MASK.T // 2, {"Segment0_Name": "Optic cup"})
    with pytest.raises(CupdiscError, match=r"eye\.seg\.nrrd: its only segment is the cup"):
        read_label([tmp_path / "eye.seg.nrrd"], MASK.shape)


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("turned.png", MASK.T, "is 300x400 pixels, but its photo is 400x300"),
        ("halves.png", (MASK > 0) * np.repeat([70, 200], [250, 150]).astype(np.uint8), "is ambiguous"),
        ("lesions.png", (MASK | MASK[:, ::-1]).clip(0, 1), "marks several separate regions"),
        ("atrophy.png", MASK + eye_mask(disc=(50, 60)).clip(0, 1), "holds 4 different values"),
        ("cup.png", (MASK == 2) * np.uint8(2), "has only the cup's value"),
        (
            "blot.png",
            MASK | eye_mask(centre=(250, 230), disc=(10, 10), cup=(1, 1)).clip(0, 1),
            "marks several",
        ),
        ("open.png", lines(MASK, 1) * (np.arange(400) < 280), "has a line around the disc with a wide gap"),
        (
            "open cup.png",
            lines(MASK, 1) + 2 * lines(MASK // 2, 1) * (np.arange(300) < 130)[:, None],
            "has a line around the cup",
        ),
        (
            "touching.png",
            lines(MASK, 1) | lines(eye_mask(centre=(250, 140), disc=(25, 30)), 1),
            "has lines that touch",
        ),
        (
            "rim.png",
            (MASK > 0) & (eye_mask(centre=(250, 140), disc=(28, 45)) == 0),
            "has a disc that is far from round",
        ),
        (
            "dotted.png",
            lines(MASK, 1) * (np.indices(MASK.shape).sum(axis=0) % 8 < 6) + MASK // 2,
            "has many small",
        ),
        ("blank.png", MASK * 0, "is blank"),
        ("lossy.jpg", MASK * 127, "holds .* lossless"),
    ],
)
def test_a_bad_mask_is_an_error_that_names_the_file(tmp_path, name, values, cause):
    with pytest.raises(CupdiscError, match=f"{name} {cause}"):
        read_label([save(values, tmp_path / name)], MASK.shape)


@given(st.integers(0, 2**32 - 1))
def test_any_mask_is_packed_exactly(seed):
    mask = np.pad(np.random.default_rng(seed).integers(0, 3, (9, 13), np.uint8), [(seed % 3, 0), (0, 2)])
    assert np.array_equal(PackedLabel.of(mask).unpacked(), mask)


@pytest.mark.parametrize("cups_value", [255, 100])
def test_two_lines_give_the_filled_mask_in_one_colour_or_two(tmp_path, cups_value):
    drawn = 255 * lines(MASK, 1) + cups_value * lines(MASK // 2, 1)
    assert np.array_equal(read_label([save(drawn, tmp_path / "lines.png")], None), MASK)


@pytest.mark.parametrize("width", [1, 3, 5])
@pytest.mark.parametrize("flaw", ["none", "gaps", "dashes", "overshoot"])
@pytest.mark.parametrize("files", ["one colour", "two colours", "two files"])
def test_lines_as_a_hand_draws_them_give_nearly_the_filled_mask(tmp_path, width, flaw, files):
    mask = eye_mask((500, 600), (300, 250), (110, 120), (50, 70))
    disc, cup = lines(mask, width), lines(mask // 2, width)
    if flaw == "gaps":
        disc[:250, 292:308] = cup[250:, 296:304] = 0
    elif flaw == "dashes":
        disc[::24] = disc[1::24] = cup[:, ::16] = 0
    elif flaw == "overshoot":
        cv2.line(disc, (300, 130), (325, 100), 1, width)
    parts = {"one colour": [disc | cup], "two colours": [disc + 2 * cup], "two files": [disc, cup]}[files]
    label = read_label([save(100 * part, tmp_path / f"{at}.png") for at, part in enumerate(parts)], None)
    assert extents(label) == pytest.approx(extents(mask), abs=2 + width * (flaw == "overshoot"))
    assert min(dice(label >= part, mask >= part) for part in (1, 2)) > 0.975


@pytest.mark.parametrize(
    ("value", "row"), [(1, 230), (2, 230), (2, 165), (1, 120), (0, 120), (0, 165), (77, 20)]
)
def test_a_stray_pixel_of_any_value_changes_nothing(tmp_path, value, row):
    mask = MASK.copy()
    mask[row, 250] = value
    parts = [save(part, tmp_path / f"{at}.png") for at, part in enumerate((mask > 0, mask == 2))]
    for files in ([save(mask, tmp_path / "mask.png")], parts):
        assert np.array_equal(read_label(files, MASK.shape), MASK)


def test_a_speck_of_the_cups_value_makes_no_cup(tmp_path):
    mask = MASK.clip(0, 1)
    mask[120, 250] = 2
    assert np.array_equal(read_label([save(mask, tmp_path / "mask.png")], None), MASK > 0)


@pytest.mark.parametrize("values", [(255, 128, 0), (0, 1, 2), (0, 128, 255)])
def test_either_of_two_files_may_hold_both_parts(tmp_path, values):
    both = save(np.uint8(values)[MASK], tmp_path / "both.png")
    disc, cup = (save(part <= MASK, tmp_path / f"{part}.png") for part in (1, 2))
    for files in ([both, cup], [disc, both]):
        assert np.array_equal(read_label(files, MASK.shape), MASK)


def test_papilas_corners_enclose_the_pixels_inside_them(tmp_path):
    squares = {"disc": (9.5, 49.5), "cup": (19.5, 29.5)}
    files = [
        write(tmp_path / f"RET1OD_{part}_exp1.txt", f"{a} {a}\n{b + 5} {a}\n{b + 5} {b}\n{a} {b}\n".encode())
        for part, (a, b) in squares.items()
    ]
    assert extents(read_label(files, (60, 70))).tolist() == [[10, 10, 45, 40], [20, 20, 15, 10]]
    with pytest.raises(CupdiscError, match="corners outside its photo"):
        read_label(files, (30, 30))
