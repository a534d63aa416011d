from pathlib import PureWindowsPath

import pytest

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import common_folder, name_from
from cupdisc.io.discovery import find_photos


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def test_folders_are_searched_in_depth_without_litter(tmp_path):
    touch(tmp_path, "b.JPG", "a/眼 1.png", "._b.JPG", "Thumbs.db", ".cache/c.png", "notes.txt")
    touch(tmp_path, "@eaDir/b.JPG/thumb.jpg", "$RECYCLE.BIN/old.jpg", "README")
    assert list(find_photos(tmp_path)) == ["a/眼 1.png", "b.JPG"]


def test_dicom_is_found_by_its_content_but_not_a_discs_index(tmp_path):
    for name in ("IM1", "1.2.840.5", "scan.ima", "DICOMDIR"):
        (tmp_path / name).write_bytes(bytes(128) + b"DICM")
    assert list(find_photos(tmp_path)) == ["1.2.840.5", "IM1", "scan.ima"]


def test_equal_names_in_two_folders_stay_apart_and_a_repeat_counts_once(tmp_path):
    touch(tmp_path, "left/eye.png", "right/eye.png")
    photos = find_photos([tmp_path / "left", tmp_path / "right", tmp_path / "left/eye.png"])
    assert photos == {"left/eye.png": tmp_path / "left/eye.png", "right/eye.png": tmp_path / "right/eye.png"}


def test_earlier_results_are_not_taken_for_photos(tmp_path):
    touch(tmp_path, "eye.png", "out/masks/eye.png", "out/previews/eye.jpg")
    (tmp_path / "out/measurements.csv").write_text("file,status,reason,mask,vcdr\n")
    assert list(find_photos(tmp_path)) == ["eye.png"]


def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    touch(tmp_path, "a/one.png", "b/two.png")
    (tmp_path / "a/to_b").symlink_to(tmp_path / "b")
    (tmp_path / "b/to_a").symlink_to(tmp_path / "a")
    assert list(find_photos(tmp_path / "a")) == ["one.png", "to_b/two.png"]


def test_an_empty_or_missing_folder_is_an_error(tmp_path):
    with pytest.raises(CupdiscError, match="no photos in"):
        find_photos(tmp_path)
    with pytest.raises(CupdiscError, match="does not exist"):
        find_photos(tmp_path / "missing")


@pytest.mark.parametrize(("second", "name"), [(r"c:\Data\b", "a/eye.jpg"), (r"D:\b", "C/data/a/eye.jpg")])
def test_names_on_windows_have_forward_slashes_and_may_span_drives(second, name):
    first = PureWindowsPath(r"C:\data\a")
    assert name_from(common_folder([first, PureWindowsPath(second)]), first / "eye.jpg") == name
