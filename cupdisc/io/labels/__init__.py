"""Reading outlines that people drew."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.core.outlines import CUP, RIM
from cupdisc.io.labels.contours import is_contour_file, read_contours
from cupdisc.io.labels.encodings import cup_in, label_of_classes, label_of_parts, marks_in
from cupdisc.io.labels.mask_files import read_layers
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.io.labels.regions import UnclearError, box_of

LabelSource = Path | PackedLabel


def read_label(sources: Sequence[LabelSource], shape: tuple[int, int] | None) -> np.ndarray:
    """The truth for a photo, whose `shape` it must have if that is known: 0 background, 1 rim, 2 cup.

    `sources` is one mask, or the files of the disc and then the cup.
    """
    if isinstance(sources[0], PackedLabel):
        return sources[0].unpacked()
    files = [each for each in sources if isinstance(each, Path)]
    if is_contour_file(files[0]):
        layers = list(zip(files, read_contours(files, shape), strict=True))
    else:
        layers = list(_layers(files, shape))
    if len(layers) > 2:
        raise CupdiscError(f"{files[0]} has {len(layers)} layers, where a disc and a cup need two")
    if len(layers) == 1:
        with _about(files[0]):
            return label_of_classes(layers[0][1])
    if len(files) == 1:  # layers come in the order in which they were drawn
        layers.sort(key=lambda pair: np.count_nonzero(pair[1]), reverse=True)
    marks = []
    for (file, layer), part in zip(layers, (RIM, CUP), strict=True):
        with _about(file):
            marks.append(marks_in(layer, part, is_soft_map=file.stem.lower().endswith("softmap")))
    label, box = np.zeros(marks[0].shape, np.uint8), box_of(marks[0] | marks[1])
    disc, cup = (each[box] for each in marks)
    with _about(files[-1]):
        cup = cup_in(cup, disc)
    with _about(files[0]):
        label[box] = label_of_parts(disc, cup)
    return label


def _layers(files: Sequence[Path], shape: tuple[int, int] | None) -> Iterator[tuple[Path, np.ndarray]]:
    for file in files:
        with _about(file):
            layers = read_layers(file, shape)
        height, width = layers[0].shape[:2]
        shape = shape or (height, width)
        if (height, width) != shape:
            raise CupdiscError(f"{file} is {width}x{height} pixels, but its photo is {shape[1]}x{shape[0]}")
        yield from ((file, layer) for layer in layers)


@contextmanager
def _about(file: Path) -> Iterator[None]:
    try:
        yield
    except PhotoError as error:
        raise CupdiscError(f"{file}: {error}") from None
    except UnclearError as error:
        raise CupdiscError(f"{file} {error}") from None
