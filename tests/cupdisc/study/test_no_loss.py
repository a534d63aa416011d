"""Whatever happens to a results folder, in whatever order, no person's work is lost."""

import csv
import multiprocessing
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from generated import read_rows, save
from studies import (
    add_photos,
    change_of,
    desk_at,
    die_at,
    eye,
    mask_of,
    review,
    review_and_confirm,
    segment,
    table,
    with_cup,
)

from cupdisc.core.errors import DiskFullError
from cupdisc.io.labels.packed import PackedLabel

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    ["cupdisc.review.desk", "cupdisc.study.segmenting", "chardet", "click.testing", "pytest"]
)


def in_a_process(work, *arguments):
    process = PROCESSES.Process(target=work, args=arguments)
    process.start()
    return process


def killed(step, work, *arguments):
    (process := in_a_process(die_at, step, work, *arguments)).join()
    assert process.exitcode in (0, 9)


class Study:
    """Does things at random, and notes for each photo which verdicts and masks it may now have."""

    def __init__(self, folder, seed):
        self.folder, self.out, self.random = folder, folder / "out", random.Random(seed)
        self.numbers = {f"{number}.png": number for number in range(3)}
        self.photos = add_photos(folder / "photos", self.numbers)
        self.may_be = {name: [("", None)] for name in self.numbers}
        self.drawn, self.cells = {name: [] for name in self.numbers}, {}
        segment(self.photos, self.out)

    def pick(self):
        name = self.random.choice(list(self.may_be))
        return name, with_cup(eye(self.numbers[name]), self.random.randrange(30, 56, 2))

    def segment(self):
        add_photos(self.photos, {f"new{(number := self.random.randrange(10, 99))}.png": number})
        killed(
            self.random.randrange(1, 60),
            segment,
            self.photos,
            self.out,
            self.random.choice([0, -0.02, -0.04]),
        )

    def edit_file(self):
        name, mask = self.pick()
        desk_at(self.out).state(name[:-4])  # an edit that cupdisc never saw is the editor's own to overwrite
        save(mask, self.out / "masks" / name)
        if not all(its is not None and np.array_equal(its, mask) for _, its in self.may_be[name]):
            self.may_be[name] = [("corrected", mask)]
        self.drawn[name].append(mask)

    def decide(self):
        (name, mask), confirmation = self.pick(), self.folder / str(self.random.random())
        verdict = self.random.choice(["corrected", "rejected"])
        mask = mask if verdict == "corrected" else None
        killed(
            self.random.randrange(1, 30),
            review_and_confirm,
            self.out,
            name,
            mask,
            {"verdict": verdict},
            confirmation,
        )
        self.may_be[name] = [(verdict, mask), *([] if confirmation.exists() else self.may_be[name])]
        self.drawn[name] += [mask] if confirmation.exists() and mask is not None else []

    def add_cell(self):
        name, _ = self.pick()
        self.cells[name] = str(self.random.random())
        rows = [
            row | {"mine": self.cells.get(row["file"], "")}
            for row in read_rows(self.out / "measurements.csv")
        ]
        with (self.out / "measurements.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])

    def move_photos(self):
        self.photos = self.photos.rename(self.folder / str(self.random.random()))

    def check(self):
        segment(self.photos, self.out)
        rows, results = table(self.out), desk_at(self.out).results
        assert set(rows) == {file.name for file in self.photos.iterdir()}
        assert {name: row["mine"] for name, row in rows.items() if row.get("mine")} == self.cells
        assert {name for name, row in rows.items() if row["verdict"]} <= set(self.may_be)
        for name, options in self.may_be.items():
            assert any(
                rows[name]["verdict"] == verdict
                and (mask is None or np.array_equal(mask_of(self.out, name), mask))
                for verdict, mask in options
            )
            history = [each.drawing.packed() for each in results.named[name].history if each.drawing]
            assert all(PackedLabel.of(mask) in history for mask in self.drawn[name])
        for name in (name for name, row in rows.items() if row["mask"]):
            assert np.count_nonzero(mask_of(self.out, name) == 2) == int(rows[name]["cup_area_px"])


@pytest.mark.parametrize("seed", range(8))
def test_random_runs_edits_verdicts_and_kills_lose_nothing(tmp_path, seed):
    study = Study(tmp_path, seed)
    steps = [
        study.segment,
        study.segment,
        study.edit_file,
        study.decide,
        study.decide,
        study.add_cell,
        study.move_photos,
    ]
    for _ in range(2):
        for _ in range(12):
            study.random.choice(steps)()
        study.check()


def test_three_runs_and_a_reviewer_at_once_give_each_photo_one_row(tmp_path, clinic, out):
    first = add_photos(tmp_path / "first", {f"{number}.png": number for number in range(10, 40)})
    second = add_photos(tmp_path / "second", {f"{number}.png": number + 40 for number in range(10, 40)})
    runs = [in_a_process(segment, photos, out) for photos in (first, first, second)]
    with ThreadPoolExecutor(2) as pool:
        list(
            pool.map(
                lambda name: [review(out, name, note=str(step)) for step in range(10)], ["a.png", "b.png"]
            )
        )
    for run in runs:
        run.join()
    assert [run.exitcode for run in runs] == [0, 0, 0]
    rows = table(out).values()
    assert (
        len(rows)
        == len({row["mask"] for row in rows})
        == len({(row["disc_x_px"], row["disc_y_px"]) for row in rows})
        == 63
    )
    assert [row["review_note"] for row in rows if row["review_note"]] == ["9", "9"]
    assert not any(row["verdict"] for row in rows)


def test_a_full_disk_refuses_a_save_and_spoils_no_other(out):
    resource = pytest.importorskip("resource")
    review(out, "a.png", verdict="accepted")
    desk, limits = desk_at(out), resource.getrlimit(resource.RLIMIT_FSIZE)
    change = change_of(desk, "b.png", with_cup(eye(2), 30))
    resource.setrlimit(resource.RLIMIT_FSIZE, (desk.results.person_log.file.stat().st_size + 100, limits[1]))
    try:
        with pytest.raises(DiskFullError, match="is full"):
            desk.save(change)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [row.review.verdict for row in desk_at(out).results.ordered()] == ["accepted", "", ""]
    desk.save(change)
    assert [row.review.verdict for row in desk_at(out).results.ordered()] == ["accepted", "", "corrected"]
