from itertools import chain

import pytest
from generated import eye_mask, labelled_folder, save, write

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import find_cases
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
