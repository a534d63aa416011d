"""The models that can outline a study: those that have, and those that were learned from it."""

from contextlib import suppress
from itertools import count
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.model_folder import DEFAULT_MODEL, SHIPPED, model_name, shipped_names
from cupdisc.inference.settings import Settings
from cupdisc.io.folders import MODELS
from cupdisc.study.places import path_at
from cupdisc.study.results import ResultFolder

_LEARNED = "learned-"


def models_at_hand(results: ResultFolder) -> dict[str, Path]:
    """Their folders, by name: first those from elsewhere, and then the learned ones, oldest first."""
    with results.locked():
        used = {name.rpartition(" ")[0]: path_at(place) for name, place in results.models.items()}
    # The shipped ones move with cupdisc.
    elsewhere = [SHIPPED / name if name in shipped_names() else place for name, place in used.items()]
    models: dict[str, Path] = {}
    for folder in [*elsewhere, *learned_models(results)]:
        with suppress(CupdiscError):
            models[model_name(folder, Settings.read(folder))] = folder
    default = SHIPPED / DEFAULT_MODEL
    return models or {model_name(default, Settings.read(default)): default}


def learned_models(results: ResultFolder) -> list[Path]:
    folders = filter(Path.is_dir, results.folder.glob(f"{MODELS}/{_LEARNED}*"))
    return sorted(folders, key=lambda folder: (len(folder.name), folder.name))


def next_learned(results: ResultFolder) -> Path:
    folders = (results.folder / MODELS / f"{_LEARNED}{n}" for n in count(len(learned_models(results)) + 1))
    return next(folder for folder in folders if not folder.exists())
