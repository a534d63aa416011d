"""Photos whose headers turn or stretch their grid."""

from dataclasses import asdict

import forms
import numpy as np
import pytest
from generated import dice, ellipse, paint, write
from studies import PaintedModel, mask_of, review, segment, table

import cupdisc
from cupdisc.core.acquisition import Acquisition
from cupdisc.io.photo import Photo

SHAPE = (400, 480)
# The rim is narrowest at half past seven on the picture.
MASK = ellipse(SHAPE, (300, 170), (90, 100)).astype(np.uint8) + ellipse(SHAPE, (285, 195), (45, 60))
NUMBERS = ("vcdr", "hcdr", "area_cdr", "narrowest_rim_ratio", "narrowest_rim_clock_hour", "isnt_rule")


def in_nifti(pixels, right, down):
    """With axes that run toward these directions of NIfTI's: right, front and head."""
    affine = np.eye(4)
    affine[:3, :3] = np.array([right, down, np.cross(right, down)]).T
    return forms.nifti(forms.rgb24(pixels), affine)


# What each file stores of the upright picture, and how.
FILES = {
    "flipped.dcm": (lambda p: p[::-1], lambda p: forms.dicom(p, PatientOrientation=["L", "H"])),
    "mirrored.dcm": (lambda p: p[:, ::-1], lambda p: forms.dicom(p, PatientOrientation=["RP", "F"])),
    "on its side.dcm": (np.rot90, lambda p: forms.dicom(p, PatientOrientation=["F", "R"])),
    "on its side.nii": (lambda p: np.rot90(p, -1), lambda p: in_nifti(p, (0, 0, 1), (-1, 0, 0))),
    "tall pixels.dcm": (lambda p: p[::2], lambda p: forms.dicom(p, PixelAspectRatio=[2, 1])),
    "tall and turned.dcm": (
        lambda p: np.rot90(p[::2]),
        lambda p: forms.dicom(p, PixelSpacing=[0.01, 0.02], PatientOrientation=["F", "R"]),
    ),
    "wide pixels.nii": (lambda p: p[:, ::2], lambda p: in_nifti(p, (2, 0, 0), (0, 1, 0))),
    "wide pixels.mha": (lambda p: p[:, ::2], lambda p: forms.meta_image(p, ElementSpacing="2 1")),
    "wide pixels.png": (lambda p: p[:, ::2], lambda p: forms.encoded(p, "PNG", dpi=(150, 300))),
    "tall pixels.tif": (lambda p: p[::2], lambda p: forms.tiff(p, resolution=(300, 150))),
}


def numbers_of(values):
    return [float(values[name]) for name in NUMBERS] + [values["rim_inferior_px"] < values["rim_superior_px"]]


@pytest.mark.parametrize("name", FILES)
def test_the_numbers_are_the_upright_photos_and_the_mask_is_on_the_files_grid(tmp_path, name):
    store, encode = FILES[name]
    file = write(tmp_path / name, encode(np.ascontiguousarray(store(paint(MASK)))))
    model, right = PaintedModel(), Acquisition("right")
    upright = write(tmp_path / "upright.png", forms.encoded(paint(MASK), "PNG"))
    expected, result = (model.segment(each, right) for each in (upright, file))
    assert numbers_of(asdict(result.measurements)) == pytest.approx(
        numbers_of(asdict(expected.measurements)), abs=0.02
    )
    assert min(dice(result.mask >= part, store(MASK) >= part) for part in (1, 2)) > 0.97
    rows, columns = np.nonzero(store(MASK))
    assert result.window.x == pytest.approx(columns.mean(), abs=3)
    pointed = model.segment_at(Photo(file), columns.mean(), rows.mean())
    assert dice(pointed.disc, store(MASK) > 0) > 0.97


def test_a_persons_outlines_are_measured_upright_too(tmp_path):
    store, encode = FILES["tall and turned.dcm"]
    write(tmp_path / "photos/a.dcm", encode(np.ascontiguousarray(store(paint(MASK)))))
    segment(tmp_path / "photos", out := tmp_path / "out")
    review(out, "a.dcm", np.ascontiguousarray(store(MASK)), eye="right")
    row = table(out)["a.dcm"]
    names = ("vcdr", "hcdr", "disc_height_mm", "disc_width_mm", "narrowest_rim_clock_hour")
    assert [float(row[name]) for name in names] == pytest.approx([0.6, 0.5, 2, 1.8, 7], abs=0.02)
    assert mask_of(out, "a.dcm").shape == store(MASK).shape


@pytest.mark.parametrize(
    ("right", "down", "is_doubtful"),
    [
        ((1, 0, 0), (0, 1, 0), False),
        ((-1, 0, 0), (0, -1, 0), False),
        ((1, 0, 0), (0, -1, 0), True),
        ((0, 1, 0), (1, 0, 0), True),
    ],
)
def test_a_header_that_turns_the_grid_without_naming_up_goes_to_review(
    tmp_path, small_retina, right, down, is_doubtful
):
    result = cupdisc.segment(write(tmp_path / "eye.nii", in_nifti(small_retina, right, down)))
    assert ("which way is up" in result.reason, result.measurements.eye is None) == (is_doubtful, is_doubtful)
