import numpy as np
import pytest
from generated import (
    BUNDLE,
    SMALL,
    colour_locator,
    ellipse,
    eye_mask,
    labelled_folder,
    paint,
    read_rows,
    save,
)

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.locator import Locator
from cupdisc.io.labels import read_label
from scripts.experiments import beal_table, rim_one, score_adapt
from scripts.experiments.authors_outlines import clean
from scripts.experiments.beal_runs import SOURCE, Camera, Experiment
from scripts.experiments.records import DOCS


def stereo_set(folder, numbers):
    """RIM-ONE r3's layout: the masks are as wide as the pair, and outline its left half."""
    mask = eye_mask((120, 150), (70, 60), (30, 32), (12, 20))
    for name in (f"N-{number}-{side}" for number in range(numbers) for side in "LR"):
        save(paint(np.hstack([mask, mask])), folder / f"Healthy/Stereo Images/{name}.jpg", quality=95)
        for part, region in {"Disc": mask > 0, "Cup": mask == 2}.items():
            wide = np.hstack([region, np.zeros_like(region)])
            save(wide, folder / f"Healthy/Average_masks/{name}-{part}-Avg.png")
            save(~wide, folder / f"Healthy/Expert1_masks/{name}-1-{part}-exp1.png")
    return mask


def test_the_docs_show_the_committed_scores():
    records, page = read_rows(DOCS / "beal_tables.csv"), (DOCS / "results.md").read_text(encoding="utf-8")
    for table in (beal_table.table(records), beal_table.gains(records), beal_table.quoted()):
        assert table in page
    assert score_adapt.table(read_rows(DOCS / "adapt.csv")) in page


@pytest.mark.parametrize("name", ["adapt.csv", "beal_tables.csv"])
def test_the_committed_biases_are_numbers_within_their_errors(name):
    assert all(abs(float(row["vcdr_bias"])) <= float(row["vcdr_error"]) for row in read_rows(DOCS / name))


def test_seeds_are_averaged_and_gains_pair_runs_by_seed():
    runs = [("baseline", 0, 0.80), ("baseline", 1, 0.84), ("beal", 1, 0.83), ("beal", 0, 0.85)]
    records = [
        {"method": method, "target": "drishti", "seed": seed, "cup_dice": dice, "disc_dice": 0.9}
        for method, seed, dice in runs
    ]
    assert "| Baseline | 0.820 ± 0.028 | 0.900 ± 0.000 |" in beal_table.table(records)
    assert "| Drishti-GS cup | +0.020 | -0.010, +0.050 | 0.040 |" in beal_table.gains(records)


def test_the_authors_clean_up_takes_seven_pixels_off_and_keeps_one_piece():
    region = ellipse((300, 300), (120, 150), (100, 100)) | ellipse((300, 300), (270, 30), (20, 20))
    region[148:152, 118:122] = False
    cleaned = clean(region)
    assert cleaned[150].sum() == pytest.approx(200 - 14, abs=2)
    assert not cleaned[:, 230:].any()


def test_rim_one_is_halved_and_split_by_patient(tmp_path):
    mask = stereo_set(tmp_path / "original", 8)
    rim_one.prepare(tmp_path / "original", tmp_path)
    camera = Camera("rim-one", tmp_path, tmp_path, tmp_path / "splits.csv")
    parts = [camera.cases(split) for split in ("train", "val", "test")]
    assert [len(part) for part in parts] == [8, 2, 6]
    assert [len({case.name[:3] for case in part}) for part in parts] == [4, 1, 3]
    assert np.array_equal(read_label(parts[0][0].labels, mask.shape), mask)


def test_rim_one_without_a_mask_is_refused(tmp_path):
    stereo_set(tmp_path / "original", 1)
    (tmp_path / "original/Healthy/Average_masks/N-0-R-Cup-Avg.png").unlink()
    with pytest.raises(CupdiscError, match=r"lack one: N-0-R$"):
        rim_one.prepare(tmp_path / "original", tmp_path)


def test_the_study_adapts_without_a_targets_masks_and_does_each_run_once(tmp_path, monkeypatch):
    monkeypatch.setattr(Locator, "of_bundle", lambda folder: colour_locator())
    monkeypatch.setattr(Experiment, "locator", lambda experiment: BUNDLE)
    monkeypatch.setattr(beal_table, "SEEDS", dict.fromkeys(beal_table.TITLES, ()))
    beal_table.SEEDS |= {"baseline": (0,), "beal": (0,), "beal_authors": (0,)}
    labelled_folder(tmp_path / SOURCE, 3)
    rows = [f"{SOURCE}/images/eye{n}.png,{split}\n" for n, split in enumerate(["train", "train", "val"])]
    (tmp_path / "splits.csv").write_text("file,split\n" + "".join(rows))
    stereo_set(tmp_path / "original", 3)
    rim_one.prepare(tmp_path / "original", folder := tmp_path / "rim-one")
    target = Camera("rim-one", folder, folder, folder / "splits.csv")
    for case in target.cases("train", "val"):
        case.labels[0].write_text("not to be read")

    small = {
        "pretrained": False,
        "settings_changes": SMALL,
        "epochs": 3,
        "epoch_length": 10,
        "learning_rate": 0.01,
    }
    experiment = Experiment(tmp_path, tmp_path / "runs", overrides=small)
    experiment.output.mkdir()
    report = beal_table.make_tables(experiment, [target], [tmp_path])
    baseline, beal, authors = read_rows(tmp_path / "beal_tables.csv")
    assert (baseline["photos"], baseline["entropy_discriminator"]) == ("2", "")
    assert float(beal["entropy_discriminator"]) == pytest.approx(2 * np.log(2), abs=0.05)
    assert float(authors["disc_dice"]) < float(beal["disc_dice"])
    assert (experiment.output / "figure3-rim-one.png").is_file()

    monkeypatch.setattr("scripts.experiments.beal_runs.train", None)
    assert beal_table.make_tables(experiment, [target], [tmp_path]) == report
