"""The app, which serves both bundles."""

import os
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import HTTPException
from monailabel.interfaces.app import MONAILabelApp
from monailabel.interfaces.tasks.strategy import Strategy
from monailabel.tasks.activelearning.first import First
from monailabel.tasks.activelearning.random import Random

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import SHIPPED, find_model, shipped_kind, shipped_names
from cupdisc.io.folders import FINAL
from cupdisc.label_app.copies import checksum_of
from cupdisc.label_app.guard import Guard
from cupdisc.label_app.store import StudiesStore, with_http_errors
from cupdisc.label_app.tasks import LeastSureFirst, Outlining, Request, Suggested, Training
from cupdisc.training.versions import ModelVersions


class CupdiscApp(MONAILabelApp):
    """Takes `--conf model NAME_OR_DIR`, to start from another model, and `--conf remote true`."""

    def __init__(self, app_dir: str, studies: str, conf: dict[str, str]) -> None:
        if not Path(studies).is_dir():
            raise CupdiscError(f"the studies must be a folder on this machine, which {studies} is not")
        starts = {name: SHIPPED / name for name in shipped_names()}
        if conf.get("model"):
            start = find_model(conf["model"])
            starts[shipped_kind(start)] = start
        self.models = {name: ModelVersions(Path(studies), name, start) for name, start in starts.items()}
        description = "Optic disc and cup outlines. Research software, not a medical device."
        super().__init__(app_dir, studies, conf, "cupdisc", description, version("cupdisc"))

    def init_datastore(self) -> StudiesStore:
        return StudiesStore(Path(self.studies))

    def init_infers(self) -> dict[str, Outlining]:
        return {name: Outlining(versions) for name, versions in self.models.items()}

    def init_trainers(self) -> dict[str, Training]:
        return {name: Training(versions) for name, versions in self.models.items()}

    def init_strategies(self) -> dict[str, Strategy]:
        by_model = {"suggested": Suggested(self.models), "least_sure": LeastSureFirst(self.models)}
        return {**by_model, "random": Random(), "first": First()}

    def on_init_complete(self) -> None:
        # This runs before the first request, but too late to add middleware in the usual way.
        server = sys.modules["monailabel.app"].app
        remote = self.conf.get("remote", "").lower() == "true"
        server.middleware_stack = Guard(server.middleware_stack, remote=remote)
        os.environ.setdefault("PYTHONPATH", "")  # without it, MONAI Label never starts a training run
        for versions in self.models.values():
            load_model(versions.served())
        super().on_init_complete()

    @with_http_errors
    def infer(self, request: Request, datastore: Any = None) -> Request:
        task = self._task(self._infers, request.get("model"))
        store, image = self.datastore(), str(request["image"])
        tag = request.get("label_tag") or "original"
        saving = request.get("save_label") and not self._is_upload(image)
        if saving and tag.lower() == FINAL:
            raise CupdiscError("a model's mask is not saved as final, which would pass it off as a person's")
        file, answer = task(
            request | {"image": Path(image) if self._is_upload(image) else store.photo(image)}
        )
        label = (
            store.save_label(image, file, tag, {"model": request["model"], "params": answer})
            if saving
            else file
        )
        return {"label": label, "tag": tag, "file": file, "params": answer}

    @with_http_errors
    def train(self, request: Request) -> Request:
        return self._task(self._trainers, request.get("model"))(request, self.datastore())

    @with_http_errors
    def next_sample(self, request: Request) -> Request:
        strategy, store = self._task(self._strategies, request.get("strategy")), self.datastore()
        store.refresh()
        while sample := strategy(request, store):
            if store.can_show(sample["id"]):
                copy = store.get_image_uri(sample["id"])
                return sample | {"path": copy, "checksum": checksum_of(Path(copy))}
        return {}

    def _is_upload(self, image: str) -> bool:
        """A request may name any path as its image. Only the files that the server has received are read."""
        file = Path(image).resolve()
        in_session = self.sessions() is not None and file.is_relative_to(
            Path(self.sessions().store_path).resolve()
        )
        return Path(image).is_absolute() and (
            in_session or file.parent == Path(tempfile.gettempdir()).resolve()
        )

    @staticmethod
    def _task(tasks: dict[str, Any], name: object) -> Any:
        if not isinstance(name, str) or name not in tasks:
            raise HTTPException(404, f"there is no {name}, only {', '.join(tasks)}")
        return tasks[name]
