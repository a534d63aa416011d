import numpy as np
import pytest
from generated import cupdisc_command, eye_mask, paint, save
from PIL import Image
from studies import eye, mask_of, review, segment, table, with_cup

import cupdisc


@pytest.fixture
def labelled(tmp_path):
    masks = {"1_L": with_cup(eye(0), 30), "2_R": eye(1).clip(0, 1), "3_L_nocup": eye(2).clip(0, 1)}
    for number, (name, mask) in enumerate(masks.items()):
        save(paint(eye(number)), tmp_path / f"set/images/{name[:3]}.png")
        save(np.uint8([255, 128, 0])[mask], tmp_path / f"set/masks/{name}.png")
    return tmp_path / "set"


def measure(labelled, *options):
    return cupdisc_command("measure", labelled, "-o", labelled.parent / "out", *options)


def test_a_persons_masks_give_the_usual_table_with_no_models_outline(labelled):
    result = measure(labelled, "--grader", "Anna", "--names", "{patient}_{eye}", "--pixel-size", 0.03)
    assert (result.exit_code, "without a vCDR: 1" in result.stdout) == (0, True)
    out = labelled.parent / "out"
    columns = ("status", "vcdr", "vcdr_low", "disc_height_mm", "eye", "outlined_by", "model", "reviewed_by")
    assert [[row[name] for name in columns] for row in table(out).values()] == [
        ["ok", vcdr, "", "1.8", side, "person", "", "Anna"]
        for vcdr, side in (("0.5", "left"), ("", "right"), ("0.0", "left"))
    ]
    assert np.array_equal(mask_of(out, "1_L.png"), with_cup(eye(0), 30))
    assert (out / "previews/1_L.jpg").is_file()


def test_a_review_outlasts_later_runs_and_a_changed_mask_is_taken_in(labelled):
    measure(labelled)
    review(out := labelled.parent / "out", "1_L.png", with_cup(eye(0), 42))
    save(with_cup(eye(1), 12), labelled / "masks/2_R.png")
    measure(labelled)
    segment(labelled / "images", out)
    measure(labelled)
    assert [row["vcdr"] for row in table(out).values()] == ["0.7", "0.2", "0.0"]


def test_the_masks_own_folder_and_a_bad_mask_are_refused_before_any_work(labelled):
    assert "holds the truth" in cupdisc_command("measure", labelled, "-o", labelled).stderr
    save(eye_mask(), labelled / "masks/2_R.png")
    assert (measure(labelled).exit_code, (labelled.parent / "out").exists()) == (2, False)


def test_the_models_mask_gives_the_models_numbers_and_side(tmp_path, small_retina):
    result = cupdisc.segment(save(small_retina, tmp_path / "set/images/a.png"))
    save(result.mask, tmp_path / "set/masks/a.png")
    measure(tmp_path / "set")
    row, expected = table(tmp_path / "out")["a.png"], result.measurements
    assert (row["eye"], float(row["rim_nasal_px"])) == (
        expected.eye,
        pytest.approx(expected.rim_nasal_px, abs=0.01),
    )


def test_margins_are_blank_in_the_previews_that_there_are_and_in_later_ones(tmp_path, small_retina):
    save(small_retina, tmp_path / "photos/a.png")
    cupdisc_command("segment", tmp_path / "photos", "-o", out := tmp_path / "out")
    before = np.asarray(Image.open(out / "previews/a.jpg")).astype(int)
    cupdisc_command("segment", tmp_path / "photos", "-o", out, "--blank-margins")
    save(small_retina[:, ::-1], tmp_path / "photos/b.png")
    (tmp_path / "photos/c.CR2").touch()
    assert "that is read: 1 (1 .cr2)" in cupdisc_command("segment", tmp_path / "photos", "-o", out).stdout
    for name in "ab":
        preview = np.asarray(Image.open(out / f"previews/{name}.jpg"))
        assert max(preview[:15].max(), preview[-15:].max(), preview[:, :15].max()) < 5
        assert preview[90:166, 90:166].mean() == pytest.approx(before[90:166, 90:166].mean(), abs=3)
