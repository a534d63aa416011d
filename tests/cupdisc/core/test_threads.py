from threading import Barrier

from cupdisc.core import threads


def test_a_schedulers_or_a_containers_limit_holds(monkeypatch, tmp_path):
    monkeypatch.setattr("os.sched_getaffinity", lambda pid: range(64), raising=False)
    monkeypatch.setattr(threads, "_QUOTA", quota := tmp_path / "cpu.max")
    quota.write_text("max 100000")
    assert threads.usable_cores() == 64
    quota.write_text("1150000 100000")
    assert threads.usable_cores() == 12
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "3")
    assert threads.usable_cores() == 3


def test_as_many_workers_run_at_once_as_are_asked_for(monkeypatch):
    monkeypatch.setattr(threads, "_workers", 12)
    together = Barrier(12, timeout=60)
    assert sorted(threads.map_in_threads(lambda _: together.wait(), range(12))) == list(range(12))
