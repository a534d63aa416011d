"""Results folders that 0.6.0's own code made."""

import csv
import shutil

import forms
import numpy as np
import pytest
from generated import cupdisc_command, read_rows, save, write
from released import run_released
from studies import desk_at, mask_of, review, table, with_cup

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
