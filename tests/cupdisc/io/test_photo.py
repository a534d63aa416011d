import gzip
import io
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import forms
import numpy as np
import pydicom
import pytest
import tifffile
import torch
from generated import eye_mask, paint, save, write
from PIL import Image
from pydicom.uid import DeflatedExplicitVRLittleEndian, JPEGBaseline8Bit

from cupdisc.core.errors import NO_MEMORY, CupdiscError, PhotoError
from cupdisc.core.fingerprint import content_of
from cupdisc.core.geometry import Window
from cupdisc.io.formats.decoded import TOO_LARGE
from cupdisc.io.photo import Photo

PICTURE = paint(eye_mask())


@pytest.mark.parametrize("name", forms.LOSSLESS)
def test_a_lossless_form_gives_the_very_pixels(tmp_path, small_retina, name):
    photo = Photo(write(tmp_path / name, forms.LOSSLESS[name](small_retina)))
    assert photo.shape == small_retina.shape[:2]
    assert np.array_equal(photo.pixels, small_retina)


@pytest.mark.parametrize("name", forms.LOSSY)
def test_a_lossy_form_gives_nearly_the_pixels(tmp_path, small_retina, name):
    photo = Photo(write(tmp_path / name, forms.LOSSY[name](small_retina)))
    assert np.abs(photo.pixels - small_retina.astype(int)).mean() < 2


def test_a_palette_gives_the_very_colours(tmp_path):
    assert np.array_equal(Photo(write(tmp_path / "eye.png", forms.with_palette(PICTURE))).pixels, PICTURE)


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_grey_of_any_depth_gives_the_same_levels(tmp_path, bits):
    values = forms.deep(PICTURE[..., 1], bits)
    in_dicom = write(tmp_path / "eye.dcm", forms.dicom(values, colours="MONOCHROME2"))
    for source in (save(values, tmp_path / "eye.png"), in_dicom, values):
        assert np.array_equal(Photo(source).pixels, PICTURE[..., [1, 1, 1]])


@pytest.mark.parametrize(
    "array",
    [
        PICTURE / 255,
        PICTURE.astype(int),
        forms.deep(PICTURE, 12),
        np.dstack([PICTURE, PICTURE[..., 0]]),
        PICTURE.transpose(2, 0, 1),
        torch.tensor(PICTURE / 255).permute(2, 0, 1)[None].requires_grad_(),
        Image.fromarray(PICTURE),
        Image.open(io.BytesIO(forms.turned(PICTURE, "PNG", 6))),
    ],
)
def test_arrays_are_read_as_files_are(array):
    assert np.array_equal(Photo(array).pixels, PICTURE)


@pytest.mark.parametrize(
    ("tags", "eye", "pixel_size"),
    [
        ({"ImageLaterality": "R", "Laterality": "L", "PixelSpacing": [0.02, 0.01]}, "right", (0.01, 0.02)),
        ({"Laterality": "L", "PixelSpacing": [0, 0]}, "left", None),
        ({"ImageLaterality": "B", "PixelSpacing": None}, None, None),
    ],
)
def test_dicom_gives_the_side_and_the_pixel_size(tmp_path, tags, eye, pixel_size):
    header = Photo(write(tmp_path / "eye", forms.dicom(PICTURE, **tags))).header
    assert (header.eye, header.pixel_size) == (eye, pixel_size)


@pytest.mark.parametrize(
    ("spacing", "unit", "pixel_size"),
    [(8, "micron", (0.008, 0.008)), (0.5, "mm", (0.5, 0.5)), (1, "mm", None), (0.01, "unknown", None)],
)
def test_nifti_gives_a_pixel_size_only_where_one_was_set(tmp_path, spacing, unit, pixel_size):
    content = forms.nifti(forms.rgb24(PICTURE), np.diag([spacing, spacing, 1, 1]), unit)
    assert Photo(write(tmp_path / "eye.NII.gz", gzip.compress(content))).header.pixel_size == pixel_size


def test_a_stack_of_pictures_is_no_photo(tmp_path):
    stack = np.zeros((40, 40, 9), np.uint8)
    frames = forms.dicom(stack[..., 0], stack.tobytes(), colours="MONOCHROME2", NumberOfFrames=9)
    others = [Image.fromarray(PICTURE + number) for number in range(1, 9)]
    contents = {"oct.dcm": frames, "oct.nii": forms.nifti(stack), "oct.nrrd": forms.as_nrrd(stack)}
    contents["visits.tif"] = forms.pages(*[(PICTURE[: 300 - number], {}) for number in range(9)])
    contents["film.gif"] = forms.encoded(PICTURE, "GIF", save_all=True, append_images=others)
    for name, content in contents.items():
        with pytest.raises(PhotoError, match="stack of 9 pictures"):
            Photo(write(tmp_path / name, content))


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
@pytest.mark.parametrize("name", [*forms.LOSSLESS, *forms.LOSSY])
def test_a_truncated_file_is_never_measured(tmp_path, small_retina, name):
    content = (forms.LOSSLESS | forms.LOSSY)[name](small_retina[150:300, 50:200])
    with pytest.raises(PhotoError, match=r"truncated|damaged") as error:
        Photo(write(tmp_path / name, content[: len(content) * 2 // 3]))
    assert str(tmp_path) not in str(error.value)


def test_too_large_a_dicom_or_nifti_file_is_refused_from_its_header(tmp_path):
    jpeg = forms.encoded(PICTURE, "JPEG")
    size = jpeg.index(b"\xff\xc0") + 5
    jpeg = jpeg[:size] + struct.pack(">HH", 13_000, 13_000) + jpeg[size + 4 :]
    in_dicom = forms.dicom(PICTURE, jpeg, syntax=JPEGBaseline8Bit, Rows=13_000, Columns=13_000)
    in_nifti = bytearray(forms.nifti(PICTURE))
    in_nifti[42:46] = struct.pack("<hh", 13_000, 13_000)
    for file in (write(tmp_path / "eye.dcm", in_dicom), write(tmp_path / "eye.nii", in_nifti)):
        with pytest.raises(PhotoError, match="150 megapixels"):
            Photo(file)


def test_a_large_jpeg_is_decoded_no_finer_than_each_crop_needs(tmp_path):
    picture = paint(eye_mask((3001, 4003), (2500, 1200), (100, 120), (40, 60)))
    photo = Photo(save(picture, tmp_path / "eye.jpg", quality=95, subsampling=0))
    assert photo.shape == (3001, 4003)
    for side, step in [(1200, 4), (500, 2), (260, 1)]:
        window = Window(2500, 1200, side)
        assert np.abs(photo.crop(window, 256) - Photo(picture).crop(window, 256).astype(int)).mean() < 1
        assert photo.step == step


def test_files_that_cannot_be_read_say_why(tmp_path):
    whole = save(PICTURE, tmp_path / "eye.jpg").read_bytes()
    for content, cause in [(b"", "empty"), (b"some notes", "not a picture"), (whole[:2000], "truncated")]:
        (tmp_path / "bad.jpg").write_bytes(content)
        with pytest.raises(PhotoError, match=cause):
            Photo(tmp_path / "bad.jpg")
    with pytest.raises(PhotoError, match="No such file"):
        Photo(tmp_path / "missing.jpg")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_500, 40_000])
def test_too_large_a_picture_is_refused_from_its_header(tmp_path, side):
    content = bytearray(save(PICTURE, tmp_path / "eye.png").read_bytes())
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    (tmp_path / "eye.png").write_bytes(content)
    with pytest.raises(PhotoError, match="150 megapixels"):
        Photo(tmp_path / "eye.png")


@pytest.mark.parametrize("array", [PICTURE > 0, np.stack([PICTURE] * 2), PICTURE[..., :2], None])
def test_an_array_of_another_form_is_refused(array):
    with pytest.raises(CupdiscError, match="must hold numbers, in the shape"):
        Photo(array)


def test_a_dark_photo_that_was_widened_to_16_bits_stays_dark():
    assert np.array_equal(Photo(forms.deep(PICTURE // 5, 16)).pixels, PICTURE // 5)


@pytest.mark.parametrize("array", [PICTURE / 127.5 - 1, (PICTURE - PICTURE.mean()) / PICTURE.std()])
def test_a_normalised_array_is_refused(array):
    with pytest.raises(PhotoError, match="black is not known"):
        Photo(array)


def test_detached_headers_are_read_and_told_apart_by_their_pixels(tmp_path):
    for folder, pixels in (("día", PICTURE), ("b", PICTURE[::-1])):
        write(tmp_path / folder / "eye.raw", pixels.tobytes())
        assert np.array_equal(
            Photo(write(tmp_path / folder / "eye.mhd", forms.meta_image(pixels, "eye.raw"))).pixels, pixels
        )
    assert content_of(tmp_path / "día/eye.mhd") != content_of(tmp_path / "b/eye.mhd")
    with pytest.raises(PhotoError, match="in one file beside it"):
        Photo(write(tmp_path / "eye.mhd", forms.meta_image(PICTURE, "b/eye.raw")))


@pytest.mark.parametrize(
    "name",
    [
        "SC_rgb_rle_16bit",
        "SC_rgb_jpeg_gdcm",
        "SC_rgb_gdcm_KY",
        "SC_rgb_dcmtk_+eb+cr",
        "SC_rgb_dcmtk_+eb+cy+s2",
        "SC_ybr_full_422_uncompressed",
    ],
)
def test_pydicoms_samples_from_other_programs_give_their_colour_bars(name):
    pixels = Photo(Path(pydicom.__file__).parent / f"data/test_files/{name}.dcm").pixels
    assert pixels[[5, 25, 45, 95], 50] == pytest.approx(
        np.array([[255, 0, 0], [0, 255, 0], [0, 0, 255], [255] * 3]), abs=6
    )


@pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")
def test_past_each_limit_a_file_is_refused_within_a_cap_on_memory(tmp_path):
    huge = forms.dicom(
        np.zeros((13_000, 13_000), np.uint8), colours="MONOCHROME2", syntax=DeflatedExplicitVRLittleEndian
    )
    contents = {"a.dcm": huge, "b.tif": forms.tiff(PICTURE), "c.gif": forms.encoded(PICTURE, "GIF")}
    contents["c.gif"] = contents["c.gif"][:6] + struct.pack("<HH", 13_000, 13_000) + contents["c.gif"][10:]
    files = [write(tmp_path / name, content) for name, content in contents.items()]
    with tifffile.TiffFile(files[1], mode="r+") as file:
        for tag in ("ImageWidth", "ImageLength"):
            file.pages.first.tags[tag].overwrite(13_000)
    script = """import resource, sys, pydicom, tifffile, cupdisc.io.photo as photo
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 100 * 2**20,) * 2)
for file in sys.argv[1:]:
    try:
        photo.Photo(file)
    except photo.PhotoError as error:
        print(error)
"""
    files.append(write(tmp_path / "d.jpg", forms.turned(np.zeros((7000, 7000, 3), np.uint8), "JPEG", 3)))
    said = subprocess.run([sys.executable, "-c", script, *files], capture_output=True, text=True).stdout
    assert said.splitlines() == ["the file inflates to more than 150 MB", TOO_LARGE, TOO_LARGE, NO_MEMORY]
