"""Telling background, rim and cup apart, whichever values or colours a mask gives them."""

import cv2
import numpy as np

from cupdisc.core.outlines import CUP, CUP_COLOUR, RIM
from cupdisc.io.labels.regions import Region, UnclearError, box_of, hull_of, without_specks

# Background, rim and cup, for a mask in which neither region lies inside the other.
_USUAL_VALUES = [(0, 1, 2), (255, 128, 0), (0, 128, 255)]
_INSIDE = 0.8  # a cup may reach the disc's edge, and there leaves a gap in the rim
_LEAST_CUP = 0.002  # of the disc's area; less is a slip of the cup's brush


def label_of_classes(values: np.ndarray) -> np.ndarray:
    """The label of a mask with a value for each class. With two, only a mark inside a line is a cup."""
    codes = _codes(values)
    background = _background(codes)
    if not (marked := codes != background).any():
        raise UnclearError("is blank: it outlines no disc")
    box = box_of(without_specks(marked))
    label, marked, inner = np.zeros(codes.shape, np.uint8), marked[box], codes[box]
    present = np.unique(inner[marked]).tolist()
    if len(present) > 2:
        raise UnclearError(
            f"holds {len(present) + 1} different values, where background, rim and cup need three; "
            "save it without smoothing, in a lossless format such as PNG"
        )
    disc = Region.of(marked, "disc")
    marked, cup = marked & disc.whole, disc.inner
    if len(present := np.unique(inner[marked]).tolist()) == 2:
        first, second = (without_specks((inner == value) & marked) for value in present)
        cup = (inner == _cup_value(first, second, background, present)) & marked
    elif _is_cups_own(values[box][marked][0]):
        raise UnclearError("has only the cup's value; the disc must be outlined too")
    elif disc.is_divided:
        raise UnclearError("has lines that touch or cross; fill them, or give the cup a colour of its own")
    label[box] = _label(disc, cup_in(cup))
    return label


def label_of_parts(disc_marks: np.ndarray, cup: np.ndarray) -> np.ndarray:
    """The label of a disc and a cup that were saved apart."""
    if not disc_marks.any():
        raise UnclearError("is blank: it outlines no disc")
    around_cup = cv2.dilate(cup.view(np.uint8), np.ones((3, 3), np.uint8)).view(bool) & ~cup
    is_rim = cup.any() and disc_marks[cup].mean() < 0.5 and disc_marks[around_cup].mean() > 0.3
    return _label(Region.of(disc_marks | cup if is_rim else disc_marks, "disc"), cup)


def cup_in(marks: np.ndarray, disc_marks: np.ndarray | None = None) -> np.ndarray:
    if not marks.any():
        return marks
    cup = Region.of(marks, "cup").to_the_middle()
    if disc_marks is not None and disc_marks.any():
        hull, area = hull_of(disc_marks), np.count_nonzero(cup)
        if area > np.count_nonzero(hull) or 2 * np.count_nonzero(cup & hull) < area:
            raise UnclearError("has a cup that does not lie inside the disc")
    return cup


def marks_in(values: np.ndarray, part: int, *, is_soft_map: bool = False) -> np.ndarray:
    """What a mask of one part marks, though its edge may be smoothed. `part` is `RIM` or `CUP`."""
    if is_soft_map:  # Drishti-GS's truth is where all graders agree
        return _codes(values) == 255
    background = np.median(_border(values), axis=0).astype(np.float32)
    distance = np.atleast_3d(np.abs(values - background)).max(axis=2)
    if distance.any() and _holds_both_parts(values, distance > 0):
        return label_of_classes(values) >= part
    return distance > distance.max() / 2


def _label(disc: Region, cup: np.ndarray) -> np.ndarray:
    if np.count_nonzero(cup) < _LEAST_CUP * np.count_nonzero(disc.whole):
        return disc.whole.astype(np.uint8)  # a ring alone may be the rim, whose outer edge counts
    inside = disc.to_the_middle()
    return inside * np.uint8(RIM) + (cup & inside)


def _holds_both_parts(values: np.ndarray, marked: np.ndarray) -> bool:
    """Two values, of which the rarer is more than a speck."""
    _, counts = np.unique(_codes(values[box := box_of(marked)])[marked[box]], return_counts=True)
    return bool(len(counts) == 2 and counts.min() > 0.01 * counts.max())


def _is_cups_own(value: np.ndarray) -> bool:
    """As cupdisc writes the cup: by its class, or by its colour once an editor has dropped the palette."""
    return set(np.atleast_1d(value)[:3].tolist()) == {CUP} or tuple(np.atleast_1d(value)[:3]) == CUP_COLOUR


def _codes(values: np.ndarray) -> np.ndarray:
    """A number for each value or colour. A grey keeps its level."""
    if values.ndim == 2:
        return values
    channels = [values[..., index].astype(np.uint32) for index in range(values.shape[2])]
    varying = [channel for channel in channels[1:] if channel.min() < channel.max()]
    if all(np.array_equal(channel, channels[0]) for channel in varying):
        return channels[0]
    return sum((channel << 8 * index for index, channel in enumerate(channels[1:], 1)), channels[0])


def _border(values: np.ndarray) -> np.ndarray:
    return np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])


def _background(codes: np.ndarray) -> float:
    candidates, counts = np.unique(_border(codes), return_counts=True)
    return candidates[counts.argmax()].item()


def _cup_value(first: np.ndarray, second: np.ndarray, background: float, present: list[float]) -> float:
    """The value whose region lies inside the other's."""
    inside = [float(hull_of(second)[first].mean()), float(hull_of(first)[second].mean())]
    if max(inside) >= _INSIDE > min(inside):
        return present[int(np.argmax(inside))]
    for usual_background, rim, cup in _USUAL_VALUES:
        if (background, {*present}) == (usual_background, {rim, cup}):
            return cup
    raise UnclearError("is ambiguous: neither of its two regions lies inside the other, as a cup does")
