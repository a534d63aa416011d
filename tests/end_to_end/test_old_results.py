"""Results folders that 0.6.0's own code made."""

import csv
import shutil

import forms
import numpy as np
import pytest
from generated import cupdisc_command, read_rows, save, write
from released import run_released
from studies import add_photos, desk_at, eye, mask_of, review, table, with_cup

from cupdisc.io.cases import find_cases
from cupdisc.io.datastore import DatastoreFolder
from cupdisc.io.labels import read_label
from cupdisc.review.relocation import relocate
from cupdisc.study.opening import open_results
from cupdisc.study.views import Views

WITH_THE_RELEASE = """
import contextlib
from cupdisc.cli import main
with contextlib.suppress(SystemExit):  # a photo fails
    main()
"""


@pytest.fixture(scope="module")
def stored(tmp_path_factory, release_0_6, small_retina):
    work = tmp_path_factory.mktemp("stored")
    save(small_retina, work / "photos/anna/left.png")
    save(small_retina[:, ::-1], work / "photos/=b.png")
    write(work / "photos/c.nii", forms.nifti(forms.rgb24(small_retina[::-1])))
    write(work / "photos/broken.jpg", b"not a photo")
    run_released(
        release_0_6,
        "-c",
        WITH_THE_RELEASE,
        "segment",
        work / "photos",
        "-o",
        work / "out",
        "--pixel-size",
        0.02,
    )
    return work


@pytest.fixture(params=["as the command left it", "as a bundle left it, and a spreadsheet saved it"])
def old(request, tmp_path, stored):
    out = shutil.copytree(stored / "out", tmp_path / "out")
    if "bundle" in request.param:
        (out / ".finished.jsonl").unlink()
        (out / "report.html").unlink()
        shutil.rmtree(out / "previews")
        rows = read_rows(out / "measurements.csv")
        german = [
            [cell.replace(".", ",") if cell[:1].isdigit() else cell for cell in row.values()] for row in rows
        ]
        with (out / "measurements.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=";", quoting=csv.QUOTE_ALL).writerows([rows[0], *german])
    return out


def opened(out):
    views = Views(open_results(out))
    views.take_in()
    views.write()
    return table(out)


def test_it_opens_whole(stored, old):
    masks = {file: file.read_bytes() for file in old.glob("masks/**/*.*")}
    before, after = table(stored / "out"), opened(old)
    assert list(after) == list(before)
    for name, row in after.items():
        assert before[name].items() <= row.items()
        assert (row["verdict"], "0.6.0" in row["model"]) == ("", True)
    assert {file: file.read_bytes() for file in old.glob("masks/**/*.*")} == masks


def test_an_edited_mask_is_told_by_its_row_and_every_old_mask_is_kept(stored, old):
    save(edited := with_cup(mask_of(stored / "out", "anna/left.png"), 60), old / "masks/anna/left.png")
    masks = [file.read_bytes() for file in old.glob("masks/**/*.*")]
    result = cupdisc_command("segment", stored / "photos", "-o", old, "--model", "svae_cup_seg")
    rows = table(old)
    assert (result.exit_code, [row["verdict"] for row in rows.values()]) == (1, ["", "corrected", "", ""])
    assert (rows["anna/left.png"]["cup_height_mm"], rows["c.nii"]["model"][:4]) == ("1.2", "svae")
    assert np.array_equal(mask_of(old, "anna/left.png"), edited)
    assert sorted(file.read_bytes() for file in old.glob("cupdisc-records/kept/masks/**/*.*")) == sorted(
        masks
    )


def test_it_asks_for_its_photos_and_takes_no_namesake_for_one(tmp_path, stored, old, small_retina):
    desk = desk_at(old)
    review(old, "anna/left.png", verdict="accepted")
    assert desk.state("anna/left")["missing"]
    namesake = save(np.roll(small_retina[::-1], 40, axis=0), tmp_path / "second/anna/left.png")
    cupdisc_command("segment", namesake.parents[1], "-o", old)
    assert [table(old)[name]["verdict"] for name in ("anna/left.png", "second/anna/left.png")] == [
        "accepted",
        "",
    ]
    assert relocate(desk.results, stored) == 4
    assert not desk.state("anna/left")["missing"]
    assert (old / "previews/anna/left.jpg").is_file()


def test_its_users_columns_stay_even_with_names_that_cupdisc_now_has(tmp_path, stored):
    out = shutil.copytree(stored / "out", tmp_path / "out")
    header, *lines = (out / "measurements.csv").read_bytes().splitlines()
    write(
        out / "measurements.csv",
        b"\n".join([header + b",age,verdict", *(line + b",70,good" for line in lines)]),
    )
    row = opened(out)["./=b.png"]
    assert (row["age"], row["verdict (2)"], row["verdict"]) == ("70", "good", "")


def test_a_studies_folder_keeps_its_ids_and_its_labels_meanings(tmp_path, release_0_6):
    photos = add_photos(tmp_path / "studies", {"left.jpg": 0, "left.png": 1, "anna/left.png": 2})
    masks = {"left.jpg": eye(0), "anna/left": eye(2).clip(0, 1)}
    files = [save(mask, tmp_path / f"{number}.png") for number, mask in enumerate(masks.values())]
    program = """import sys, pathlib, cupdisc.studies.folder
studies = cupdisc.studies.folder.Studies(pathlib.Path(sys.argv[1]))
for photo_id, file in zip(sys.argv[2:4], sys.argv[4:]):
    assert photo_id in studies.photos()
    studies.save_label(photo_id, "final", ".png", pathlib.Path(file).read_bytes())"""
    run_released(release_0_6, "-c", program, photos, *masks, *files)
    assert set(DatastoreFolder(photos).photos(remember=True)) == {"left.png", *masks}
    cases = find_cases(photos)
    assert [(case.name, case.no_cup) for case in cases] == [("anna/left.png", False), ("left.jpg", False)]
    for case, mask in zip(cases, reversed(masks.values()), strict=True):
        assert np.array_equal(read_label(case.labels, None), mask)
