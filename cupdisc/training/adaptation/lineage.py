"""What a model has learned from, so that a later round can start from one that has seen no label."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from cupdisc.core.fingerprint import content_of
from cupdisc.inference.lineage import LINEAGE, mark_of, read_lineage, taught_by
from cupdisc.inference.model_folder import SHIPPED, find_model

START = "start"
_PARTS = ("configs", "models", "LICENSE", "docs/data_license.txt", LINEAGE, START)


def untaught(model: Path, photos: Iterable[Path]) -> Path:
    """The model, or else the latest one before it that has learned from no outline of these photos."""
    marks = set(map(_mark, photos))
    while marks & set((lineage := read_lineage(model))["photos"]):
        model = model / START if lineage["start"] == START else find_model(lineage["start"])
    return model


def write_lineage(bundle: Path, start: Path, photos: Iterable[Path]) -> None:
    """A model that is not a shipped one is copied in, since its folder may not last."""
    marks = sorted({*map(_mark, photos), *taught_by(start)})
    if not marks:
        return
    is_shipped = start.parent == SHIPPED
    (bundle / LINEAGE).write_text(json.dumps({"start": start.name if is_shipped else START, "photos": marks}))
    for part in () if is_shipped else (part for part in _PARTS if (start / part).exists()):
        (copy := bundle / START / part).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (start / part).is_dir() else shutil.copyfile)(start / part, copy)


def _mark(photo: Path) -> str:
    return mark_of(content_of(photo))
