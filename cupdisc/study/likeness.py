"""Whether a photo is that of a row from 0.6.0, which kept no hash. A namesake must not get its outlines."""

from pathlib import Path

import cv2
import msgspec

from cupdisc.core.errors import PhotoError
from cupdisc.core.geometry import Window
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.io.folders import PREVIEWS
from cupdisc.io.photo import Photo
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import PREVIEW_SUFFIX, Row

_SIDE = 32
_MOST_LEVELS_APART = 3.0
_MOST_SHIFT = 0.04  # disc diameters


def looks_like(results: ResultFolder, row: Row, file: Path) -> bool:
    if not (drawing := row.whole(row.result.drawing)):
        return True  # a failed photo has only its name
    try:
        photo = Photo(file)
        if (packed := row.packed()) and packed.shape != photo.shape:
            return False
        preview = results.file_for(row.id, PREVIEWS, PREVIEW_SUFFIX)
        if row.files.preview and preview.is_file():
            old = Photo(preview)
            crops = old.crop(Window.around(old.shape), _SIDE), photo.crop(Window(*row.files.preview), _SIDE)
            return float(cv2.absdiff(*crops).mean()) < _MOST_LEVELS_APART
        # The bundles wrote no previews.
        disc, _ = load_model(DEFAULT_MODEL).segment(file).extents
    except PhotoError:
        return False
    values = msgspec.json.decode(drawing.measurements)
    pairs = [(disc.x, "disc_x_px"), (disc.y, "disc_y_px"), (disc.height, "disc_height_px")]
    return all(
        abs(value - values.get(name, value)) <= _MOST_SHIFT * disc.height * (3 if "height" in name else 1)
        for value, name in pairs
    )
