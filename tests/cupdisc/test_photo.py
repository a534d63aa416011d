import struct
import zlib

import numpy as np
import pytest
from generated import eye_mask, paint, save
from PIL import ExifTags, Image

from cupdisc.errors import CupdiscError, PhotoError
from cupdisc.geometry import Window
from cupdisc.photo import Photo

PICTURE = paint(eye_mask())


@pytest.mark.parametrize("suffix", [".png", ".bmp", ".tif", ".ppm"])
def test_lossless_files_give_their_pixels(tmp_path, suffix):
    assert np.array_equal(Photo(save(PICTURE, tmp_path / f"eye{suffix}")).pixels, PICTURE)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".jpg"])
def test_a_photo_is_turned_upright_by_its_exif_orientation(tmp_path, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    photo = Photo(save(np.rot90(PICTURE), tmp_path / f"eye{suffix}", exif=exif))
    assert photo.shape == (300, 400)
    assert np.abs(photo.pixels - PICTURE.astype(int)).mean() < 2


def test_alpha_is_dropped(tmp_path):
    with_alpha = np.dstack([PICTURE, np.full((300, 400), 255, np.uint8)])
    assert np.array_equal(Photo(save(with_alpha, tmp_path / "eye.png")).pixels, PICTURE)
    assert np.array_equal(Photo(with_alpha).pixels, PICTURE)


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
    with pytest.raises(PhotoError, match="more than 8 bits"):
        Photo(save(PICTURE[..., 1] * np.uint16(257), tmp_path / "deep.png"))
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


@pytest.mark.parametrize("array", [PICTURE / 255, PICTURE[..., 0], PICTURE.transpose(2, 0, 1)])
def test_an_array_of_another_form_is_refused(array):
    with pytest.raises(CupdiscError, match="uint8 and shape"):
        Photo(array)
