from threading import Barrier

import numpy as np
import pytest
import torch
from generated import SETTINGS, colour_locator, eye_mask, labelled_folder, paint, save

from cupdisc.core import threads
from cupdisc.core.errors import CupdiscError
from custom_networks.data.datalists import labelled_list, train_and_val, unlabelled_list
from custom_networks.data.datasets import FolderSampler, PatchDataset, ThreadedDataset, photo_sampler
from custom_networks.engines import PhotoEvaluator
from custom_networks.transforms import LoadDiscPatchd


def names(samples):
    return [sample["image"].stem for sample in samples]


def dataset_of(samples, locator=None):
    return PatchDataset(
        samples, load=LoadDiscPatchd(settings=SETTINGS, context=1.5, locator=locator), transform=dict
    )


def test_test_photos_reach_no_part_of_training(tmp_path):
    labelled_folder(tmp_path, 3)
    splits = tmp_path / "splits.csv"
    splits.write_text("file,split\nimages/eye0.png,test\nimages/eye1.png,val\nimages/eye2.png,train\n")
    cases = train_and_val(labelled_list(tmp_path), splits=splits, val_share=0.5, seed=0)
    assert (names(cases["train"]), names(cases["val"])) == (["eye2"], ["eye1"])
    assert names(unlabelled_list(tmp_path, splits=splits)) == ["eye2"]


def test_without_splits_a_seeded_share_is_held_out(tmp_path):
    samples = labelled_list(labelled_folder(tmp_path, 10))
    cases = train_and_val(samples, splits=None, val_share=0.2, seed=3)
    assert len(cases["val"]) == 2
    assert sorted(names(cases["train"] + cases["val"])) == names(samples)
    assert cases == train_and_val(samples, splits=None, val_share=0.2, seed=3)


def test_bad_labelled_files_are_reported_together(tmp_path):
    labelled_folder(tmp_path, 3)
    (tmp_path / "images/eye0.png").write_bytes(b"")
    save(np.zeros((120, 150), np.uint8), tmp_path / "masks/eye2.png")
    with pytest.raises(CupdiscError, match=r"(?s)eye0\.png: the file is empty.*eye2\.png is blank"):
        dataset_of(labelled_list(tmp_path))


def test_unlabelled_photos_without_a_disc_are_left_out(tmp_path, caplog):
    labelled_folder(tmp_path, 2)
    save(np.zeros((99, 99, 3), np.uint8), tmp_path / "images/black.png")
    assert len(dataset_of(unlabelled_list(tmp_path, splits=None), colour_locator())) == 2
    assert "Left out 1 of 3" in caplog.text


@pytest.mark.parametrize(("shares", "expected"), [(None, 0.5), ([1, 3], 0.25)])
def test_folders_are_drawn_by_share_and_not_by_size(tmp_path, shares, expected):
    dataset = dataset_of(
        labelled_list([labelled_folder(tmp_path / "a", 1), labelled_folder(tmp_path / "b", 9)])
    )
    torch.manual_seed(0)
    assert list(FolderSampler(dataset, count=4000, shares=shares)).count(0) / 4000 == pytest.approx(
        expected, abs=0.03
    )


def test_draws_of_few_labels_are_nested_and_hold_their_own_validation(tmp_path):
    samples = labelled_list(labelled_folder(tmp_path, 60))
    splits = tmp_path / "splits.csv"
    splits.write_text(
        "file,split\n" + "".join(f"images/eye{n}.png,{('train', 'train', 'val')[n % 3]}\n" for n in range(60))
    )

    def draw(count, seed=0):
        cases = train_and_val(samples, splits=splits, val_share=0.1, seed=seed, count=count)
        return set(names(cases["train"])), set(names(cases["val"]))

    train, val = draw(20)
    assert (len(train), len(val), train & val) == (18, 2, set())
    assert train | val <= draw(40)[0]
    assert all(int(name.removeprefix("eye")) % 3 < 2 for name in set.union(*draw(40)))
    assert draw(20, seed=1) != draw(20)
    with pytest.raises(CupdiscError, match="41 labels were asked for, but there are only 40"):
        draw(41)


def test_the_locator_places_a_labelled_crop_unless_it_misses_the_outlined_disc(tmp_path):
    save(paint(eye_mask()), tmp_path / "images/eye.png")
    for centre, placed in [((256, 120), (250, 120)), ((90, 200), (90, 200))]:
        save(eye_mask(centre=centre), tmp_path / "masks/eye.png")
        [sample] = dataset_of(labelled_list(tmp_path), colour_locator()).data
        assert (sample["disc"].x, sample["disc"].y) == pytest.approx(placed, abs=1)


def test_without_shares_every_photo_is_drawn_equally_often():
    assert sorted(photo_sampler(range(4), count=12)) == sorted([0, 1, 2, 3] * 3)


def test_a_batchs_photos_are_prepared_at_the_same_time_and_keep_their_order(monkeypatch):
    monkeypatch.setattr(threads, "usable_cores", lambda: 2)
    both = Barrier(2, timeout=30)

    def square(number):
        both.wait()
        return number**2

    loader = torch.utils.data.DataLoader(ThreadedDataset(range(6), square), batch_size=4, collate_fn=list)
    assert list(loader) == [[0, 1, 4, 9], [16, 25]]


def test_an_evaluator_that_shares_its_cores_takes_them_back(monkeypatch):
    counts = [6]
    monkeypatch.setattr(torch, "get_num_threads", lambda: counts[-1])
    monkeypatch.setattr(torch, "set_num_threads", counts.append)
    evaluator = PhotoEvaluator(
        device="cpu",
        val_data_loader=[[{"image": torch.zeros(3, 2, 2)}]],
        network=torch.nn.Identity(),
        postprocessing=lambda _: torch.get_num_threads(),
        share_cores=True,
    )
    evaluator.run()
    assert (evaluator.state.output, torch.get_num_threads()) == ([3], 6)
