"""Reading outlines that people drew."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.io.labels.encodings import label_of_classes, label_of_parts, marked_region
from cupdisc.io.labels.mask_files import read_layers
from cupdisc.io.labels.packed import PackedLabel

LabelSource = Path | PackedLabel


def read_label(sources: Sequence[LabelSource], shape: tuple[int, int] | None) -> np.ndarray:
    """The truth for a photo, whose `shape` it must have if that is known: 0 background, 1 rim, 2 cup.

    `sources` is one mask, or the files of the disc and then the cup.
    """
    if isinstance(sources[0], PackedLabel):
        return sources[0].unpacked()
    files = [each for each in sources if isinstance(each, Path)]
    layers: list[tuple[Path, np.ndarray]] = []
    for file in files:
        try:
            its_layers = read_layers(file, shape)
        except PhotoError as error:
            raise CupdiscError(f"{file}: {error}") from None
        height, width = its_layers[0].shape[:2]
        shape = shape or (height, width)
        if (height, width) != shape:
            raise CupdiscError(f"{file} is {width}x{height} pixels, but its photo is {shape[1]}x{shape[0]}")
        layers += [(file, layer) for layer in its_layers]
    if len(layers) == 1:
        return label_of_classes(layers[0][1], files[0])
    if len(layers) > 2:
        raise CupdiscError(f"{files[0]} has {len(layers)} layers, where a disc and a cup need two")
    regions = [marked_region(layer, file) for file, layer in layers]
    if len(files) == 1:  # layers come in the order in which they were drawn
        regions.sort(key=np.count_nonzero, reverse=True)
    disc, cup = regions
    return label_of_parts(disc, cup, files)
