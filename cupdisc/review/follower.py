"""Keeping the table and the report current while the page is in use."""

import gc
import logging
import time
from contextlib import suppress
from threading import Event, Thread

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import version_of
from cupdisc.io.folders import TABLE
from cupdisc.study.masks import sync_masks
from cupdisc.study.results import ResultFolder
from cupdisc.study.views import Views

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 2.0
_LOOKING_SHARE = 0.03  # of the time, at most, goes to looking for edited masks
_HEAD_START = 3e-5  # seconds a row, in which the page opens undisturbed
_REST = 3  # times as long as a round took, so that in a large study it leaves the page most of the time


class Follower(Thread):
    """
    Attributes:
        problem: why the views are behind, for the page to show.
    """

    def __init__(self, results: ResultFolder) -> None:
        super().__init__(daemon=True)
        self.problem = ""
        self._views = Views(results)
        self._wanted, self._stopping = Event(), Event()
        self._next_look = 0.0
        self._written: tuple[int, str] | None = None

    @property
    def methods(self) -> str:
        return self._views.methods

    def wake(self) -> None:
        self._wanted.set()

    def stop(self) -> None:
        self._stopping.set()
        self.wake()
        self.join()

    def run(self) -> None:
        gc.disable()  # the rows all stay, and collections would go through them again and again
        with suppress(CupdiscError, OSError), self._views.results.locked():  # the first round says why not
            gc.freeze()
        gc.enable()
        self._stopping.wait(len(self._views.results.rows) * _HEAD_START)
        while not self._stopping.is_set():
            self._wanted.clear()
            start = time.monotonic()
            self._round()
            self._stopping.wait(_REST * (time.monotonic() - start))
            self._wanted.wait(_SECONDS_BETWEEN_LOOKS)
        self._round()
        if self.problem:
            logger.warning("%s", self.problem)

    def _round(self) -> None:
        views = self._views
        try:
            if (start := time.monotonic()) >= self._next_look:
                sync_masks(views.results, quiet=self._written is not None)
                self._next_look = start + (time.monotonic() - start) / _LOOKING_SHARE
            with views.results.locked():
                changes = views.results.changes
            if (changes, version_of(views.table.file)) == self._written:
                return
            written = views.table.write()
            self._written = (changes, version_of(views.table.file) if written else "held")
            views.write_summaries()
            self.problem = (
                ""
                if written
                else f"{TABLE} is open in another program, and is out of date until you close it."
            )
        except (CupdiscError, OSError) as error:
            self._written, self.problem = (-1, ""), f"The table and the report are out of date: {error}"
