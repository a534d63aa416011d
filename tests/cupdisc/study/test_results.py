import gzip
import os

import forms
import nibabel
import numpy as np
import pytest
from generated import eye_mask, read_rows, segmentation_of
from generated import write as write_file
from PIL import Image
from studies import add_photos, desk_at, review, segment, table

import cupdisc
from cupdisc.core.errors import CupdiscError
from cupdisc.inference.segmentation import Failure
from cupdisc.io.labels import read_label
from cupdisc.study.batch import Batch
from cupdisc.study.opening import open_results
from cupdisc.study.views import Views

RESULT = segmentation_of(eye_mask())


def write(folder, outcomes):
    batch = Batch(
        folder, {name: folder / name for name in outcomes}, model="=m", model_folder=folder, run=None
    )
    with batch.finishing():
        for name, outcome in outcomes.items():
            batch.add(batch.prepare(name, outcome))
    return read_rows(folder / "measurements.csv")


def test_a_mask_holds_classes_shows_in_colour_and_reads_back_as_a_label(tmp_path):
    [row] = write(tmp_path, {"a/eye.1.jpg": RESULT})
    assert list(row)[:5] == ["file", "status", "reason", "mask", "vcdr"]
    assert (row["file"], row["mask"], row["vcdr"]) == ("a/eye.1.jpg", "masks/a/eye.1.png", "0.7")
    with Image.open(tmp_path / row["mask"]) as mask:
        assert np.array_equal(mask, eye_mask())
        assert len(mask.convert("RGB").getcolors()) == 3
    assert np.array_equal(read_label([tmp_path / row["mask"]], (300, 400)), eye_mask())


def test_a_failed_photo_has_a_reason_and_no_mask_even_from_an_earlier_run(tmp_path):
    write(tmp_path, {"eye.jpg": RESULT})
    [row] = write(tmp_path, {"eye.jpg": Failure("no disc")})
    assert [value for value in row.values() if value] == ["eye.jpg", "failed", "no disc", "'=m"]
    assert not list(tmp_path.glob("*/eye.*"))


def test_names_that_would_clash_get_masks_of_their_own(tmp_path):
    names = ["eye.jpg", "eye.png", "EYE.JPG", "eye.jpg.png", "eye", "eye.nii.gz", "1.2.3", "1.2.4"]
    rows = write(tmp_path, dict.fromkeys(names, RESULT))
    assert len({row["mask"].lower() for row in rows}) == len(list(tmp_path.glob("masks/*"))) == 8


def test_a_users_own_masks_are_never_overwritten(tmp_path):
    (tmp_path / "masks").mkdir()
    with pytest.raises(CupdiscError, match="not written by cupdisc"):
        write(tmp_path, {})


def test_file_names_stay_text_in_a_table_that_excel_reads_as_utf8(tmp_path):
    formulas, others = ["=1+1.jpg", "\t@a.jpg", "-2.jpg"], ['"ojo" #1%.jpg', "眼, 左.jpg", "two\nlines.jpg"]
    rows = write(tmp_path, dict.fromkeys(formulas + others, RESULT))
    assert {row["file"] for row in rows} == {*(f"./{name}" for name in formulas), *others}
    assert (tmp_path / "measurements.csv").read_bytes().startswith(b"\xef\xbb\xbffile,")


def test_a_nifti_photos_mask_has_its_geometry_and_none_of_its_text(tmp_path, small_retina):
    affine = np.array([[-0.02, 0, 0, 4], [0, -0.01, 0, -7], [0, 0, 1, 2], [0, 0, 0, 1]])
    photo = write_file(tmp_path / "eye.nii", forms.nifti(forms.rgb24(small_retina), affine, "mm"))
    result = cupdisc.segment(photo)
    [row] = write(tmp_path / "out", {"eye.nii": result})
    mask, source = nibabel.load(tmp_path / "out" / row["nifti_mask"]), nibabel.load(photo)
    assert np.array_equal(mask.dataobj, result.mask.T[..., np.newaxis])
    assert np.array_equal(mask.affine, source.affine)
    assert (mask.shape, mask.header.get_zooms()) == (source.shape, source.header.get_zooms())
    assert float(row["disc_width_mm"]) == pytest.approx(0.02 * float(row["disc_width_px"]))
    assert b"Quixote" not in gzip.decompress((tmp_path / "out" / row["nifti_mask"]).read_bytes())


def test_a_name_whose_bytes_are_no_text_keeps_its_one_row(tmp_path):
    photos = add_photos(tmp_path / "in", {os.fsdecode(b"d\xeda.png"): 1})
    assert [len(segment(photos, tmp_path / "out")) for _ in range(2)] == [1, 0]
    assert list(table(tmp_path / "out")) == ["d\\udceda.png"]


def test_a_later_format_is_refused(out):
    write_file(out / "cupdisc-records/format.json", b'{"format_version": 3}')
    with pytest.raises(CupdiscError, match="format version 3"):
        open_results(out)


def test_a_line_that_a_kill_cut_off_or_a_power_cut_spoiled_costs_no_other(out):
    review(out, "a.png", verdict="accepted")
    with (out / "cupdisc-records/reviews.jsonl").open("ab") as log:
        log.write(b'\0\0\0\n{"type":"review","id":"b","tok')
    review(out, "b.png", verdict="rejected", reason="dark")
    assert [row.review.verdict for row in desk_at(out).results.ordered()] == ["accepted", "", "rejected"]


def test_records_cannot_name_a_file_outside_the_folder(out):
    log = out / "cupdisc-records/photos.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"id":"a"', b'"id":"../../a"'))
    with pytest.raises(CupdiscError, match="outside"):
        Views(open_results(out)).take_in()
