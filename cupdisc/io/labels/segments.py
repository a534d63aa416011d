"""A viewer's label, whose segments have names."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cupdisc.core.errors import CupdiscError
from cupdisc.io.formats import itk_files
from cupdisc.io.labels.encodings import cup_in, label_of_parts
from cupdisc.io.labels.mask_files import read_layers
from cupdisc.io.labels.naming import CUP_WORDS, DISC_WORDS, words
from cupdisc.io.labels.regions import UnclearError


def read_segments(file: Path, shape: tuple[int, int], names: Sequence[str]) -> tuple[np.ndarray, bool] | None:
    """The label, and whether it has a segment for the cup. None where the file does not name its segments.

    `names` are those of the values from 1 on. A file of segments has its own.
    """
    fields = itk_files.read_with_itk(file, "Segment")[2] if itk_files.is_itk_file(file) else {}
    segments = [
        (
            name,
            int(fields.get(key.replace("Name", "Layer"), 0)),
            int(fields.get(key.replace("Name", "LabelValue"), 1)),
        )
        for key, name in fields.items()
        if key.endswith("_Name") and "scribbles" not in name and name != "background"
    ] or [(name, 0, value) for value, name in enumerate(names, 1)]
    if not segments:
        return None
    layers = read_layers(file, shape)
    if layers[0].shape != shape:
        return None
    disc, cup, has_cup = np.zeros(shape, bool), np.zeros(shape, bool), False
    for name, layer, value in segments:
        region = layers[min(layer, len(layers) - 1)] == value
        if words(name.lower()) & CUP_WORDS:
            cup, has_cup = cup | region, True
        elif words(name.lower()) & {"rim", *DISC_WORDS}:
            disc |= region
        elif region.any():
            raise CupdiscError(f"{file} has a segment {name}; name each one rim, disc or cup, or delete it")
    try:
        if cup.any() and not disc.any():
            raise UnclearError("has only the cup; the rim or the disc must be outlined too")
        return label_of_parts(disc, cup_in(cup, disc)), has_cup
    except UnclearError as error:
        raise CupdiscError(f"{file} {error}") from None
