import pytest
from generated import labelled_folder

from cupdisc.cases import Splits, find_cases
from cupdisc.errors import CupdiscError


def test_masks_match_photos_by_name_whatever_the_extension(tmp_path):
    labelled_folder(tmp_path, 2)
    (tmp_path / "images/eye1.png").rename(tmp_path / "images/eye1.JPG")
    assert {case.name: case.labels for case in find_cases(tmp_path)} == {
        "eye0.png": (tmp_path / "masks/eye0.png",),
        "eye1.JPG": (tmp_path / "masks/eye1.png",),
    }


def test_all_photos_without_a_mask_are_named_together(tmp_path):
    labelled_folder(tmp_path, 3)
    (tmp_path / "masks/eye0.png").unlink()
    (tmp_path / "masks/eye2.png").unlink()
    with pytest.raises(CupdiscError, match=r"eye0\.png, eye2\.png"):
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
