"""A results folder's settled outlines, as the labels of a MONAI Label studies folder."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import numpy as np

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of
from cupdisc.io.datastore import DatastoreFolder, Flags
from cupdisc.io.folders import FINAL
from cupdisc.io.labels import read_label
from cupdisc.io.masks import encode_mask
from cupdisc.study.results import ResultFolder
from cupdisc.study.views import Views


def copy_outlines(results: ResultFolder, studies: Path) -> tuple[int, int]:
    """Photos are matched by content. Returns how many were copied, and how many have a later label there."""
    Views(results).take_in()
    with results.locked():
        rows = {row.source.content: row for row in results.ordered() if row.is_label and row.source.content}
    datastore, copied, kept = DatastoreFolder(studies), 0, 0
    labels = datastore.final_labels(photos := datastore.photos(remember=True))
    for photo_id, photo in photos.items():
        if not (row := rows.get(content_of(photo))) or not (packed := row.packed()):
            continue
        label, flags = packed.unpacked(), Flags(row.review.no_cup, row.review.verdict == "accepted")
        if photo_id in labels:
            files, its_flags = labels[photo_id]
            with suppress(CupdiscError):
                if its_flags.no_cup == flags.no_cup and np.array_equal(
                    read_label(files, packed.shape), label
                ):
                    continue
            if int(files[0].stat().st_mtime) > datetime.fromisoformat(row.review.time).timestamp():
                kept += 1
                continue
        datastore.save_label(photo_id, FINAL, ".png", encode_mask(label), flags)
        copied += 1
    return copied, kept
