import pytest
from generated import SVAE_SETTINGS, dice, eye_mask, paint, path_in, read_rows, save

from scripts.experiments.records import DOCS
from scripts.experiments.svae_runs import Experiment, Recipe, mean_cup
from scripts.experiments.svae_table import margins, table


def test_the_docs_show_the_committed_scores():
    records, page = read_rows(DOCS / "few_labels.csv"), (DOCS / "results.md").read_text(encoding="utf-8")
    assert table(records) in page
    assert margins(records) in page


def test_seeds_are_averaged_and_margins_pair_runs_by_seed():
    runs = [("svae", 0, 0.8), ("svae", 1, 0.9), ("unet", 1, 0.86), ("unet", 0, 0.82), ("unet", 2, 0.5)]
    records = [
        {
            "method": method,
            "labels": 50,
            "seed": seed,
            "cup_dice": score,
            "cup_dice_sd": 0.1,
            "last_step_cup_dice": score * 2,
        }
        for method, seed, score in runs
    ]
    assert "| SVAE | 0.850 ± 0.100 |" in table(records)
    assert "| SVAE minus U-Net | +0.010 | -0.020, +0.040 | +0.020 |" in margins(records)


def test_the_mean_cup_is_the_same_for_any_photo(tmp_path):
    samples = []
    for radius in (10, 25, 40):
        mask = eye_mask(disc=(50, 50), cup=(radius, radius))
        truth = (save(mask, tmp_path / f"mask{radius}.png"),)
        samples.append({"image": save(paint(mask), tmp_path / f"{radius}.png"), "truth": truth})
    size = SVAE_SETTINGS.crop_size
    radius = 25 / 100 * size / SVAE_SETTINGS.crop_scale
    middle = eye_mask((size, size), (size / 2, size / 2), (size, size), (radius, radius)) == 2
    assert dice(mean_cup(samples).network(None)[0] > 0, middle) == pytest.approx(1, abs=0.06)


def test_a_finished_run_is_recorded_once(tmp_path):
    experiment = Experiment(path_in("CUPDISC_DATA"), tmp_path)
    scored = experiment.samples(["refuge-canon"], "val")[:3]
    experiment.run("mean-cup", Recipe(None), labels=10, seed=0, scored=scored)
    experiment.run("mean-cup", Recipe(None), labels=10, seed=0, scored=scored[:2])
    [record] = experiment.records()
    assert (record["train_labels"], record["val_labels"], record["photos"]) == (9, 1, 3)
    assert 0.5 < record["cup_dice"] < 0.95
