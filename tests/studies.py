"""Results folders of painted eyes, made with stand-ins for the networks, and a person at work on them."""

import os
import sys
import uuid
from itertools import count

import numpy as np
from generated import BUNDLE, SETTINGS, colour_locator, eye_mask, paint, read_colours, read_rows, save
from PIL import Image

from cupdisc.analysis.curves import curve_of
from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.inference.model import Model
from cupdisc.io.discovery import find_photos
from cupdisc.io.name_pattern import NamePattern
from cupdisc.review.changes import Change
from cupdisc.review.desk import Desk
from cupdisc.study.opening import open_results
from cupdisc.study.segmenting import segment_to_folder
from cupdisc.study.subjects import SubjectOptions
from cupdisc.study.views import Views

SHAPE = (120, 150)


class PaintedModel(Model):
    """Reads a painted eye. `calls` has the names of the photos that it was given."""

    def __init__(self, cup_offset=0.0):
        self.folder, self.settings = BUNDLE, SETTINGS.updated({"cup_offset": cup_offset, "crop_size": 128})
        self.locator, self.disc_model, self.network = colour_locator(), None, read_colours
        self.name, self.calls, self.files = f"painted {cup_offset}", [], []

    def segment(self, source, acquisition=UNSTATED):
        self.calls.append(source.name)
        return super().segment(source, acquisition)


def eye(number):
    """The true mask of a photo that is like no other."""
    return eye_mask(SHAPE, (50 + number % 40, 55 + number // 40), (28, 30), (10, 12))


def add_photos(folder, numbers):
    """`numbers` is by name."""
    for name, number in numbers.items():
        save(paint(eye(number)), folder / name, format="PNG")
    return folder


def segment(photos, output, cup_offset=0.0, names=None, shard=None, subjects=None, **options):
    """Returns the photos that the model was run on."""
    model = PaintedModel(cup_offset)
    given = SubjectOptions(names and NamePattern(names), **subjects or {})
    segment_to_folder(model, find_photos(photos), output, Acquisition(**options), given, shard)
    return sorted(model.calls)


def cups_study(folder, heights, **options):
    """The results for photos whose cups have these heights, by name, in discs of 60 rows."""
    for number, (name, height) in enumerate(heights.items()):
        save(paint(with_cup(eye(number), height)), folder / "photos" / name, format="PNG")
    segment(folder / "photos", folder / "out", **options)
    return folder / "out"


def table(output):
    return {row["file"]: row for row in read_rows(output / "measurements.csv")}


def mask_of(output, name):
    return np.asarray(Image.open(output / table(output)[name]["mask"]))


def with_cup(mask, height):
    """The same disc, with a cup of that many rows."""
    rows, columns = np.nonzero(mask)
    centre = (columns.min() + columns.max() + 1) // 2, (rows.min() + rows.max() + 1) // 2
    return (mask > 0).astype(np.uint8) + eye_mask(mask.shape, centre, (9, height / 2), (9, height / 2)) // 2


def desk_at(output):
    desk = Desk(open_results(output))
    desk.results.catch_up()
    return desk


def change_of(desk, name, mask=None, **fields):
    """What the page would send: the outlines that it shows, or those of `mask`."""
    state = desk.state(desk.results.named[name].id)
    shape = {"drawing": state["outlines"] and state["outlines"]["drawing"]}
    if mask is not None:
        shape = {"disc": curve_of(mask > 0).tolist(), "cup": curve_of(mask == 2).tolist()}
    known = {"content": state["content"], "after": state["token"], "token": uuid.uuid4().hex}
    return Change(state["entry"][0], **known | shape | fields)


def review(output, name, mask=None, **fields):
    desk = desk_at(output)
    answer = desk.save(change_of(desk, name, mask, **fields))
    Views(desk.results).write()
    return answer


def die_at(step, work, *arguments):
    """For a process of its own, which ends as if killed just before its `step`th change to a file."""
    steps = count(1)

    def hook(event, details):
        changes = event in ("os.rename", "os.remove") or (
            event == "open" and set(str(details[1])) & set("w+")
        )
        if changes and next(steps) == step:
            os._exit(9)

    sys.addaudithook(hook)
    work(*arguments)


def review_and_confirm(output, name, mask, fields, confirmation):
    desk = desk_at(output)
    desk.save(change_of(desk, name, mask, **fields))
    confirmation.mkdir()
    Views(desk.results).write()
