"""The page's loop: suggest photos, learn from their outlines, and apply a model."""

import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread
from typing import Any, Literal

from msgspec import Raw

from cupdisc.inference.model_folder import FINDINGS
from cupdisc.review.changes import ConflictError
from cupdisc.study.models import models_at_hand
from cupdisc.study.results import ResultFolder
from cupdisc.study.suggestions import begin_round, current_round


class Job:
    """Follows a run of `worker.py`."""

    def __init__(self, kind: Literal["learn", "apply"], results: ResultFolder, model: Path) -> None:
        self._state: dict[str, Any] = {"kind": kind, "share": 0, "notes": [], "error": ""}
        self._started = time.monotonic()
        command = [sys.executable, "-P", "-m", "cupdisc.review.worker", kind, str(results.folder), str(model)]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self._follower = Thread(target=self._follow, daemon=True)
        self._follower.start()

    def is_alive(self) -> bool:
        return self._follower.is_alive()

    def _follow(self) -> None:
        with self._process as process:
            for line in process.stdout or ():
                with suppress(ValueError):  # a library may print too
                    news = json.loads(line)
                    self._state["notes"] += [news.pop("note")] if "note" in news else []
                    self._state |= news
            if process.wait() and not self._state["error"]:
                self._state["error"] = "it ended early; the terminal of cupdisc review may say why"

    def stop(self) -> None:
        self._state["error"] = "it was stopped"
        self._process.kill()
        self._follower.join()

    def state(self) -> dict[str, Any]:
        return {"running": self.is_alive(), "seconds": time.monotonic() - self._started, **self._state}


class Learning:
    """Threads may share one. Each method returns the new `state`."""

    def __init__(self, results: ResultFolder) -> None:
        self.results = results
        self._job: Job | None = None
        self._lock = Lock()

    def state(self) -> dict[str, Any]:
        job = self._job and self._job.state()  # first, so that a job that has ended has its model listed
        with self.results.locked():
            rows = list(self.results.ordered())
        unchecked = Counter(row.result.model for row in rows if not row.review.verdict)
        models = [
            {"name": name, "photos": unchecked[name], "is_adapted": (folder / FINDINGS).is_file()}
            for name, folder in models_at_hand(self.results).items()
        ]
        suggested = [row.id for row in current_round(self.results)]
        return {"suggested": suggested, "models": models, "unchecked": unchecked.total(), "job": job}

    def findings(self, model: str) -> Raw:
        return Raw((self._folder_of(model) / FINDINGS).read_bytes())

    def suggest(self) -> dict[str, Any]:
        begin_round(self.results)
        return self.state()

    def learn(self) -> dict[str, Any]:
        """From the model that outlined most photos."""
        models = models_at_hand(self.results)
        with self.results.locked():
            uses = Counter(row.result.model for row in self.results.ordered())
        return self._start("learn", models[max(models, key=uses.__getitem__)])

    def apply(self, model: str) -> dict[str, Any]:
        return self._start("apply", self._folder_of(model))

    def stop(self) -> dict[str, Any]:
        if self._job and self._job.is_alive():
            self._job.stop()
        return self.state()

    def _start(self, kind: Literal["learn", "apply"], model: Path) -> dict[str, Any]:
        with self._lock:
            if self._job and self._job.is_alive():
                raise ConflictError("an earlier job is still running")
            self._job = Job(kind, self.results, model)
        return self.state()

    def _folder_of(self, model: str) -> Path:
        if folder := models_at_hand(self.results).get(model):
            return folder
        raise ConflictError("that model is no longer where it was")
