import tempfile
from itertools import chain
from pathlib import Path

import cv2
import forms
import numpy as np
import pytest
from generated import ellipse, eye_mask, labelled_folder, paint, save, write
from hypothesis import given, settings
from hypothesis import strategies as st

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import check_cases, find_cases
from cupdisc.io.labels.layouts import camera_photos
from cupdisc.io.splits import Splits


def test_masks_match_photos_by_name_whatever_the_extension(tmp_path):
    labelled_folder(tmp_path, 2)
    (tmp_path / "images/eye1.png").rename(tmp_path / "images/eye1.JPG")
    assert {case.name: case.labels for case in find_cases(tmp_path)} == {
        "eye0.png": (tmp_path / "masks/eye0.png",),
        "eye1.JPG": (tmp_path / "masks/eye1.png",),
    }


def test_all_that_is_wrong_with_names_and_masks_is_named_together(tmp_path):
    labelled_folder(tmp_path, 6)
    (tmp_path / "masks/eye0.png").rename(tmp_path / "masks/eye9.png")
    (tmp_path / "masks/eye1.png").rename(tmp_path / "masks/eye1_cup.png")
    save(eye_mask(), tmp_path / "masks/eye2.bmp")
    save(eye_mask(), tmp_path / "masks/eye3.png")
    save(eye_mask((120, 150), (70, 60)) * 100, tmp_path / "masks/eye4.png", format="JPEG")
    with pytest.raises(CupdiscError) as error:
        find_cases(tmp_path)
    _, *lines = str(error.value).splitlines()
    causes = [
        "9.png matches no",
        "0.png has no mask",
        "none of its disc",
        "more than one",
        "is 400x300",
        "holds",
    ]
    assert [cause in line for cause, line in zip(causes, lines, strict=True)] == [True] * 6


# Each photo with its masks, and then the other files.
LAYOUTS = {
    "endings": (
        {
            "images/a.b_OD.jpg": ["masks/a.b_OD.png"],
            "images/c.jpg": ["masks/c_disc.png", "masks/c_cup.png"],
            "images/d.nii.gz": ["masks/d.seg.nrrd"],
            "images/1.2.3": ["masks/1.2.3_mask.nii.gz"],
            "images/Jos\u00e9.jpg": ["masks/jose\u0301.PNG"],
            "images/e.jpg": ["masks/e.jpg.png"],
            "images/e.png": ["masks/e.png.png"],
        },
        ["masks/Thumbs.db", "masks/._c_cup.png"],
    ),
    "a folder for each part": ({"images/a.jpg": ["masks/disc/a.png", "masks/cup/a.png"]}, []),
    "folders beside the images": ({"Images/a.jpg": ["OD/a.png", "OC/a.png"]}, ["overview.png"]),
    "equal names": (
        {f"images/{folder}/1.jpg": [f"masks/{folder}/1.png"] for folder in ("OD", "OS", "large cup", "a/b")},
        [],
    ),
    "Drishti-GS": (
        {
            f"{part}/Images/{name}.png": [
                f"{part}/{truth}/{name}/SoftMap/{name}_{each}segSoftmap.png" for each in ("OD", "cup")
            ]
            for part, truth, name in [
                ("Training", "GT", "drishtiGS_002"),
                ("Test", "Test_GT", "drishtiGS_001"),
            ]
        },
        ["Training/GT/drishtiGS_002/AvgBoundary/drishtiGS_002_ODAvgBoundary.txt"],
    ),
    "REFUGE": (
        {
            "Training400/Glaucoma/g0001.jpg": ["Annotation-Training400/Disc_Cup_Masks/Glaucoma/g0001.bmp"],
            "REFUGE-Validation400/V0001.jpg": ["REFUGE-Validation400-GT/Disc_Cup_Masks/V0001.bmp"],
        },
        ["Annotation-Training400/Disc_Fovea_Illustration/g0001.jpg"],
    ),
    "RIM-ONE r3": (
        {
            "Healthy/Stereo Images/N-1-L.jpg": [
                f"Healthy/Average_masks/N-1-L-{part}-Avg.png" for part in ("Disc", "Cup")
            ]
        },
        ["Healthy/Expert1_masks/N-1-L-1-Disc-exp1.png"],
    ),
    "IDRiD": (
        {
            "1. Original Images/a. Training Set/IDRiD_01.jpg": [
                "2. All Segmentation Groundtruths/a. Training Set/5. Optic Disc/IDRiD_01_OD.tif"
            ]
        },
        ["2. All Segmentation Groundtruths/a. Training Set/3. Hard Exudates/IDRiD_01_EX.tif"],
    ),
    "REFUGE's test set": (
        {
            f"Test400/T000{at}.jpg": [f"REFUGE-Test-GT/Disc_Cup_Masks/{kind}/T000{at}.bmp"]
            for at, kind in enumerate("GN")
        },
        ["REFUGE-Test-GT/Disc_Fovea_Illustration/T0000.jpg"],
    ),
    "RIM-ONE DL": (
        {
            "RIM-ONE_DL_images/partitioned_by_hospital/test_set/normal/r1_Im001.png": [
                f"RIM-ONE_DL_reference_segmentations/normal/r1_Im001-1-{part}-T.png"
                for part in ("Disc", "Cup")
            ]
        },
        [
            "RIM-ONE_DL_images/partitioned_randomly/training_set/normal/r1_Im001.png",
            "RIM-ONE_DL_reference_segmentations/normal/r1_Im001-1-Cup-T.txt",
        ],
    ),
    "PAPILA": (
        {
            "FundusImages/RET002OD.jpg": [
                f"ExpertsSegmentations/Contours/RET002OD_{part}_exp1.txt" for part in ("disc", "cup")
            ]
        },
        [
            "ExpertsSegmentations/Contours/RET002OD_cup_exp2.txt",
            "ExpertsSegmentations/ImagesWithContours/Opht_cont_RET002OD.jpg",
        ],
    ),
    "folders named after findings": (
        {f"{folder}/1.jpg": [f"{folder}/1_mask.png"] for folder in ("with lesions", "healthy")},
        [],
    ),
    "photos named as masks are": (
        {"x_disc.jpg": ["x_disc_mask.png"], "y.jpg": ["y_OD.png", "y_OC.png"], "z_OD.jpg": ["z_OD_gt.png"]},
        [],
    ),
    "the same in folders": ({"images/x_disc.jpg": ["masks/x_disc_mask.png"]}, []),
    "PALM": (
        {"PALM-Training400/H0001.jpg": ["PALM-Training400-Annotation-D&F/Disc_Masks/H0001.bmp"]},
        ["PALM-Training400-Annotation-Lesion/Lesion_Masks/Atrophy/H0001.bmp"],
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_pairs_photos_with_their_masks(tmp_path, layout):
    pairs, others = LAYOUTS[layout]
    for name in chain(pairs, *pairs.values()):
        write(tmp_path / name, bytes(128) + b"DICM")
    for name in others:
        write(tmp_path / name, b"")
    assert {case.photo: case.labels for case in find_cases(tmp_path)} == {
        tmp_path / photo: tuple(tmp_path / mask for mask in masks) for photo, masks in pairs.items()
    }
    assert set(camera_photos(tmp_path).values()) == {tmp_path / photo for photo in pairs}


def test_a_mask_in_another_patients_folder_is_no_match(tmp_path):
    write(tmp_path / "images/anna/1.jpg", b"")
    write(tmp_path / "masks/berta/1.png", b"")
    with pytest.raises(CupdiscError, match=r"1\.jpg has no mask"):
        find_cases(tmp_path)


def test_a_folder_in_no_known_layout_says_what_is_expected(tmp_path):
    with pytest.raises(CupdiscError, match="images/ and masks/"):
        find_cases(tmp_path)


def test_splits_are_read_as_a_spreadsheet_saves_them(tmp_path):
    (tmp_path / "splits.csv").write_bytes(b"\xef\xbb\xbffile,split\r\na.png,Train\r\n,\r\nb.png,test\r\n")
    splits = Splits(tmp_path / "splits.csv")
    assert splits.choose(["a.png", "b.png"], "train", photo_of=tmp_path.joinpath) == ["a.png"]
    with pytest.raises(CupdiscError, match=r"does not put .*c\.png"):
        splits.choose(["c.png"], "train", photo_of=tmp_path.joinpath)


def test_files_that_their_names_leave_out_are_counted(tmp_path, caplog):
    pairs, others = LAYOUTS["RIM-ONE DL"]
    for name in chain(pairs, *pairs.values(), others):
        write(tmp_path / name, b"")
    find_cases(tmp_path)
    assert "1 in RIM-ONE_DL_images/partitioned_randomly/training_set/normal" in caplog.text


def test_only_a_masks_name_says_that_there_is_no_cup(tmp_path):
    for name, mask in {
        "a_nocup": eye_mask().clip(0, 1),
        "b": eye_mask().clip(0, 1),
        "c no-cup": eye_mask(),
    }.items():
        save(paint(eye_mask()), tmp_path / f"images/{name[0]}.png")
        save(mask, tmp_path / f"masks/{name}.png")
    cases = find_cases(tmp_path)
    assert [case.no_cup for case in cases] == [True, False, True]
    with pytest.raises(CupdiscError, match=r"used:\n.*c no-cup\.png has a cup, though"):
        check_cases(cases)


@pytest.mark.parametrize("orientation", [2, 3, 4])
def test_a_mask_on_the_stored_grid_of_a_turned_photo_is_refused(tmp_path, orientation):
    write(tmp_path / "images/a.jpg", forms.turned(paint(eye_mask()), "JPEG", orientation))
    save(eye_mask(), tmp_path / "masks/a.png")
    assert np.array_equal(check_cases(find_cases(tmp_path))["a.jpg"].unpacked(), eye_mask())
    save(forms.STORED[orientation](eye_mask()), tmp_path / "masks/a.png")
    with pytest.raises(CupdiscError, match="before the photo's EXIF orientation"):
        check_cases(find_cases(tmp_path))


def outline(region):
    contours, _ = cv2.findContours(region.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    return cv2.drawContours(np.zeros(region.shape, np.uint8), contours, -1, 1, 1)


def png(values):
    return cv2.imencode(".png", np.uint8(values))[1].tobytes()


# From a label to its files, by their endings.
ENCODINGS = [
    lambda m: {".png": png(m)},
    lambda m: {"_mask.png": png(np.array([255, 128, 0])[m])},
    lambda m: {"_gt.png": png(np.array([(0, 0, 0), (0, 200, 0), (200, 0, 0)])[m])},
    lambda m: {"_disc.png": png(255 * (m > 0)), "_cup.png": png(255 * (m == 2))},
    lambda m: {"_OD.png": png(m == 1), "_OC.png": png(255 * (m < 2))},
    lambda m: {"_label.png": png(100 * outline(m > 0) + 200 * outline(m == 2))},
    lambda m: {"_seg.png": png(outline(m > 0) | outline(m == 2))},
    lambda m: {"_mask.nii": forms.nifti(m.T)},
    lambda m: {".seg.nrrd": forms.as_nrrd(m.T[..., None])},
]
# The folders of a photo, and of its masks.
FOLDERS = [
    ("images", "masks"),
    ("Images/anna", "Masks/anna"),
    ("photos/7", "labels/7"),
    ("a", "a/GT"),
    ("", ""),
]


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 2**32 - 1))
def test_a_random_label_is_read_back_from_every_encoding_in_every_layout(seed):
    random = np.random.default_rng(seed)
    centre, radii = random.uniform(45, 55, 2), random.uniform(25, 40, 2)
    cup = ellipse((100, 110), centre + random.uniform(-2, 2, 2), radii * random.uniform(0.2, 0.75, 2))
    mask = ellipse((100, 110), centre, radii).astype(np.uint8) + cup
    for photos, masks in FOLDERS:
        with tempfile.TemporaryDirectory() as folder:
            for number, encode in enumerate(ENCODINGS[photos == masks :]):
                save(paint(mask), Path(folder, photos, f"eye{number}.jpg"))
                for ending, content in encode(mask).items():
                    write(Path(folder, masks, f"eye{number}{ending}"), content)
            labels = check_cases(find_cases(folder))
        assert [np.array_equal(label.unpacked(), mask) for label in labels.values()] == [True] * (number + 1)
