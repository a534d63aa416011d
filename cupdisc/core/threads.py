"""Giving each core a photo."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_SCHEDULERS = ("SLURM_CPUS_PER_TASK", "NSLOTS", "LSB_DJOB_NUMPROC", "NCPUS")  # Slurm, Grid Engine, LSF, PBS
_QUOTA = Path("/sys/fs/cgroup/cpu.max")  # a container's

_workers: int | None = None


def set_workers(count: int | None) -> None:
    """For this process. None is one for each usable core."""
    global _workers
    _workers = count


def usable_cores() -> int:
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    limits += [int(value) for name in _SCHEDULERS if (value := os.environ.get(name, "")).isdecimal()]
    with suppress(OSError, ValueError):
        quota, period = map(int, _QUOTA.read_text().split())
        limits.append(-(-quota // period))
    return max(min(limits), 1)


def map_in_threads(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`. Only a few items are in hand at any time."""
    threads = _workers or usable_cores()
    with ThreadPoolExecutor(threads) as pool:
        pending: deque[Future[Result]] = deque()
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        for future in pending:
            yield future.result()
