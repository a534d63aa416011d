import gzip
import shutil

import forms
import nibabel
import numpy as np
import pytest
from generated import eye_mask, paint, save, write
from studies import eye, mask_of, review, segment, table, with_cup


@pytest.mark.parametrize("colours", [[0, 1, 2], [255, 128, 0], [(0, 0, 0), (0, 230, 118), (41, 98, 255)]])
def test_an_edited_mask_is_measured_and_outlives_any_model(clinic, out, colours):
    edited = with_cup(eye(1), 42)
    content = save(np.uint8(colours)[edited], out / "masks/a.png").read_bytes()
    for offset in (0, 0.05):
        segment(clinic, out, cup_offset=offset)
        row = table(out)["a.png"]
        assert [row[name] for name in ("vcdr", "vcdr_low", "verdict", "outlined_by")] == [
            "0.7",
            "",
            "corrected",
            "person",
        ]
        assert (out / "masks/a.png").read_bytes() == content
    (out / "masks/a.png").unlink()
    segment(clinic, out)
    assert np.array_equal(mask_of(out, "a.png"), edited)


def test_a_stray_pixel_does_not_stretch_an_edit(clinic, out):
    edited = with_cup(eye(1), 30)
    edited[110, 50], edited[27, 51] = 1, 2
    save(edited, out / "masks/a.png")
    segment(clinic, out)
    assert table(out)["a.png"]["vcdr"] == "0.5"


def test_a_mask_that_was_only_saved_again_or_copied_is_no_edit(tmp_path, clinic, out):
    save(mask_of(out, "a.png") * np.uint8(100), out / "masks/a.png")
    copy = shutil.copytree(out, tmp_path / "copy", copy_function=shutil.copy)
    assert segment(clinic, copy) == []
    assert table(copy) == table(out)


def test_two_values_mean_that_only_the_disc_was_drawn_unless_the_flag_says_no_cup(clinic, out):
    review(out, "b.png", eye(2).clip(0, 1), no_cup=True)
    for name, number in (("a", 1), ("b", 2)):
        save(np.roll(eye(number).clip(0, 1), 3, axis=0), out / f"masks/{name}.png")
    segment(clinic, out)
    cells = [
        [table(out)[file][name] for name in ("disc_y_px", "vcdr", "no_cup")] for file in ("a.png", "b.png")
    ]
    assert cells == [["58.0", "", ""], ["58.0", "0.0", "True"]]


def test_an_edit_that_cannot_be_read_stays_and_is_named_until_a_person_replaces_it(clinic, out, caplog):
    review(out, "a.png", verdict="accepted")
    content = save(eye_mask(), out / "masks/a.png").read_bytes()
    segment(clinic, out, cup_offset=0.05)
    row = table(out)["a.png"]
    assert (row["status"], "is 400x300 pixels" in row["reason"], "a.png" in caplog.text) == (
        "review",
        True,
        True,
    )
    assert (out / "masks/a.png").read_bytes() == content
    review(out, "a.png", with_cup(eye(1), 30))
    assert (table(out)["a.png"]["status"], table(out)["a.png"]["vcdr"]) == ("ok", "0.5")
    assert [file.read_bytes() for file in out.glob("cupdisc-records/kept/masks/*")] == [content]


def test_a_mask_that_is_drawn_for_a_failed_photo_counts(clinic, out):
    save(paint(eye(1) * 0), clinic / "blank.png")
    segment(clinic, out)
    save(with_cup(eye(1), 30), out / "masks/blank.png")
    segment(clinic, out)
    assert (table(out)["blank.png"]["status"], table(out)["blank.png"]["vcdr"]) == ("ok", "0.5")
    assert (out / "previews/blank.jpg").is_file()


def test_an_edit_of_either_mask_of_a_nifti_photo_reaches_the_other(clinic, out):
    write(clinic / "volume.nii", forms.nifti(forms.rgb24(paint(eye(7))), np.diag([0.02, 0.02, 1, 1]), "mm"))
    segment(clinic, out)
    volume, edited = out / "masks/volume.nii.gz", with_cup(eye(7), 30)
    write(volume, gzip.compress(forms.nifti(edited.T[..., np.newaxis])))
    segment(clinic, out)
    assert np.array_equal(mask_of(out, "volume.nii"), edited)
    review(out, "volume.nii", edited := with_cup(eye(7), 40))
    assert np.array_equal(nibabel.load(volume).dataobj, edited.T[..., np.newaxis])
    assert (nibabel.load(volume).header.get_zooms()[0], table(out)["volume.nii"]["cup_height_mm"]) == (
        pytest.approx(0.02),
        "0.8",
    )
