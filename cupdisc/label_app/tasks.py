"""MONAI Label's tasks, as thin wrappers: inference, training, and choosing the next photo."""

import logging
from pathlib import Path
from typing import Any

from monailabel.interfaces.tasks.infer_v2 import InferTask, InferType
from monailabel.interfaces.tasks.strategy import Strategy
from monailabel.interfaces.tasks.train import TrainTask

from cupdisc.core.acquisition import Acquisition
from cupdisc.core.errors import CupdiscError
from cupdisc.core.outlines import CUP, RIM
from cupdisc.inference.model import load_model
from cupdisc.io.patients import find_patients, patients_table
from cupdisc.label_app.answers import as_json, mask_file
from cupdisc.label_app.ranking import Offers, Rule, least_sure, widest_gap
from cupdisc.label_app.store import StudiesStore
from cupdisc.training.on_datastore import read_progress, train_on_datastore
from cupdisc.training.versions import ModelVersions

logger = logging.getLogger(__name__)

Request = dict[str, Any]


class Outlining(InferTask):
    """The steps of `cupdisc segment`. It names no weights file, so that no request can replace one."""

    def __init__(self, versions: ModelVersions) -> None:
        super().__init__(
            InferType.SEGMENTATION, {"rim": RIM, "cup": CUP}, 2, "Outlines the optic disc and cup"
        )
        self.versions = versions

    def is_valid(self) -> bool:
        return True

    def __call__(self, request: Request) -> tuple[str, Request]:
        folder = self.versions.served()
        result = load_model(folder).segment(
            request["image"], Acquisition(request.get("eye"), request.get("pixel_size"))
        )
        version = "start" if folder == self.versions.start else folder.name
        answer = {
            "model": self.versions.name,
            "version": version,
            "label_names": self.labels,
            **as_json(result),
        }
        return str(mask_file(result, request["image"], request.get("result_extension") or ".png")), answer


class Training(TrainTask):
    def __init__(self, versions: ModelVersions) -> None:
        super().__init__(
            "Learns from the saved labels, as cupdisc adapt does. With 0 steps, their number decides"
        )
        self.versions = versions

    def config(self) -> Request:
        return {"steps": 0}

    def stats(self) -> dict[str, float]:
        return read_progress(self.versions.studies)

    def __call__(self, request: Request, datastore: StudiesStore) -> Request:
        steps = str(request.get("steps") or 0)
        if not steps.isdecimal():
            raise CupdiscError(f"steps must be a whole number, not {steps}")
        folder: Path = train_on_datastore(self.versions, int(steps))
        logger.info("The new model is served from now on: %s", folder)
        return {"model": self.versions.name, "version": folder.name, **self.stats()}


class _ByModel(Strategy):
    """Chooses among the unlabelled photos by what the served model makes of them."""

    def __init__(self, description: str, models: dict[str, ModelVersions]) -> None:
        super().__init__(description)
        self.models = models
        self.offers = Offers()

    def _next(self, rule: Rule, request: Request, datastore: StudiesStore, labelled: list[str]) -> Request:
        if not (unlabelled := datastore.get_unlabeled_images()):
            return {}
        name = request.get("model") or next(iter(self.models))
        if name not in self.models:
            raise CupdiscError(f"the model must be one of {', '.join(self.models)}")
        photos = {image_id: datastore.photos[image_id] for image_id in (*unlabelled, *labelled)}
        image_id, estimate = self.offers.next(
            rule, load_model(self.models[name].served()), photos, set(labelled)
        )
        return {"id": image_id, "doubt": estimate.uncertainty}


class Suggested(_ByModel):
    def __init__(self, models: dict[str, ModelVersions]) -> None:
        super().__init__(
            "The gradable photo whose cup fills the widest gap between the labelled ones", models
        )

    def __call__(self, request: Request, datastore: StudiesStore) -> Request:
        folder = datastore.studies.folder
        names = {
            image_id: photo.relative_to(folder).as_posix() for image_id, photo in datastore.photos.items()
        }
        patients = find_patients({name: folder / name for name in names.values()}, patients_table(folder))
        rule = widest_gap(lambda image_id: patients.get(names[image_id], ""))
        return self._next(rule, request, datastore, datastore.get_labeled_images())


class LeastSureFirst(_ByModel):
    def __init__(self, models: dict[str, ModelVersions]) -> None:
        super().__init__("The unlabelled photo whose outlines the model is least sure of", models)

    def __call__(self, request: Request, datastore: StudiesStore) -> Request:
        return self._next(least_sure, request, datastore, [])
