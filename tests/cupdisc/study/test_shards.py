import multiprocessing

from studies import add_photos, die_at, segment

NAMES = "{patient}_{eye}"


def test_three_shards_of_which_one_is_killed_give_the_tables_of_one_run(tmp_path):
    photos = add_photos(tmp_path / "p", {f"{n // 2}_{'RL'[n % 2]}.png": n for n in range(24)})
    single, shared = tmp_path / "single", tmp_path / "shared"
    segment(photos, single, names=NAMES)
    jobs = [
        multiprocessing.get_context("spawn").Process(
            target=die_at, args=(step, segment, photos, shared, 0.0, NAMES, (number, 3))
        )
        for number, step in ((1, 0), (2, 20), (3, 0))
    ]
    for job in jobs:
        job.start()
    for job in jobs:
        job.join()
    assert [job.exitcode for job in jobs] == [0, 9, 0]
    assert 0 < len(segment(photos, shared, names=NAMES, shard=(2, 3))) < 12
    assert segment(photos, shared) == []
    for name in ("measurements.csv", "eyes.csv", "patients.csv", "methods.txt"):
        assert (shared / name).read_bytes() == (single / name).read_bytes()
