"""A reviewer's work on a results folder: looking at a photo, trying outlines, and storing a verdict."""

import dataclasses
import uuid
from collections import deque
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from cupdisc.analysis.curves import curve_of, outlines_of_curves
from cupdisc.core.errors import CupdiscError, DiskFullError
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.io.photo import Photo
from cupdisc.review.changes import Change, ConflictError, MissingPhotoError, Point
from cupdisc.study.cards import card, index_entry
from cupdisc.study.corrections import persons_drawing
from cupdisc.study.drawings import models_drawing
from cupdisc.study.masks import sync_row, take_in_edit, write_masks
from cupdisc.study.places import path_at, photo_of
from cupdisc.study.previews import fit_preview
from cupdisc.study.records import Drawing, Review, now
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row


class Desk:
    """Threads may share one."""

    def __init__(self, results: ResultFolder) -> None:
        self.results = results
        self._offered: deque[tuple[str, Drawing]] = deque(maxlen=200)

    def rows(self) -> list[Row]:
        """Those that the page lists."""
        with self.results.locked():
            return list(self.results.ordered())

    def row(self, row_id: str) -> Row:
        with self.results.locked():
            row = self.results.rows.get(row_id)
        if not row or not row.source.id:
            raise ConflictError("this photo has been removed from the study")
        return row

    def photo(self, row: Row) -> Path:
        if file := photo_of(self.results, row):
            return file
        raise MissingPhotoError("the photo is not where it was")

    def state(self, row_id: str) -> dict[str, Any]:
        """All that the large view needs. An edit of the mask's file is taken in first."""
        with self.results.locked():
            row = self.row(row_id)
            self._take_in(row)
            review, drawing, models = row.review, row.whole(row.drawing), row.result.drawing
            state = {
                **summary(row),
                **_review_fields(review),
                "content": row.source.content,
                "photos_eye": row.photos_eye,
                "columns": row.users_cells,
                "models_reason": row.result.reason,
                "history": [
                    _review_fields(each) | {"vcdr": each.drawing and each.drawing.vcdr}
                    for each in row.history
                ],
            }
        return state | {
            "outlines": _curves(drawing),
            "models": models.name if models and models.key else None,
            "missing": photo_of(self.results, row) is None,
        }

    def outlines(self, row_id: str, name: str) -> dict[str, Any] | None:
        return _curves(self._named(self.row(row_id), name))

    def outline_at(self, point: Point) -> dict[str, Any] | None:
        """The model's outlines for a disc that a person points at. They are stored only by `save`."""
        row = self.row(point.id)
        model, photo = self._model_of(row), Photo(self.photo(row))
        result = model.segment_at(photo, point.x, point.y)
        self._offered.append((row.id, drawing := models_drawing(result, model.name)))
        return _curves(drawing)

    def measure(self, change: Change) -> dict[str, Any]:
        """The numbers that a change would give."""
        row = self.row(change.id)
        return card(dataclasses.replace(row, review=self._review(row, change)))["values"]

    def save(self, change: Change) -> dict[str, Any]:
        """When this returns, the change is on the disk. If it is `aside`, only as part of the history."""
        results = self.results
        with results.locked():
            row = self.row(change.id)
            if change.content not in ("", row.source.content):
                raise ConflictError("another picture has taken this photo's place since it was shown")
            if not (review := next((each for each in row.history if each.token == change.token), None)):
                review = self._store(row, change)
            self._write_files(row, review)
            return summary(self.row(row.id)) | {"aside": review.aside}

    def _take_in(self, row: Row) -> None:
        with suppress(DiskFullError):  # what is stored can still be shown
            sync_row(self.results, row)

    def _store(self, row: Row, change: Change) -> Review:
        take_in_edit(self.results, row)
        review = replace(self._review(row, change), aside=change.after != row.review.token)
        self.results.add_persons_work(review)
        return review

    def _write_files(self, row: Row, review: Review) -> None:
        with suppress(OSError):  # they are views, which the next start writes
            write_masks(self.results, row, overrule=not review.aside)
            fit_preview(self.results, row)

    def _review(self, row: Row, change: Change) -> Review:
        drawing, no_cup = self._drawing(row, change), change.no_cup
        if drawing:
            no_cup = drawing.vcdr == 0 and (drawing.by_person or change.verdict == "accepted")
        verdict = change.verdict
        if verdict != "rejected" and drawing and drawing.by_person:
            verdict = "corrected"
        elif verdict in ("accepted", "corrected"):
            if not drawing:
                raise ConflictError("there are no outlines to accept")
            verdict = "accepted"
        models = row.result.drawing
        if not drawing and models and not models.key and row.review.drawing:
            raise ConflictError("0.6.0 did not keep the model's outlines; cupdisc segment draws them again")
        if verdict != "accepted" and drawing and models and drawing.name == models.name:
            drawing = None
        return Review(
            row.id,
            change.token or uuid.uuid4().hex,
            now(),
            grader=change.grader,
            verdict=verdict,
            reason=(change.reason.strip() or "rejected by a reviewer") if verdict == "rejected" else "",
            note=change.note,
            eye=change.eye,
            fovea=() if change.no_fovea else change.fovea,
            no_cup=no_cup,
            drawing=drawing,
        )

    def _drawing(self, row: Row, change: Change) -> Drawing | None:
        if change.drawing:
            try:
                return self._named(row, change.drawing)
            except ConflictError:
                if change.verdict in ("", "rejected"):  # which hold whatever the model has drawn since
                    return None
                raise
        if not change.disc:
            return None
        header = None
        if shown := row.packed():
            shape = shown.shape
        else:
            photo = Photo(self.photo(row))
            shape, header = photo.shape, photo.header
        disc, cup = (
            np.array(curve or [], float).reshape(-1, 2)
            for curve in (change.disc, not change.no_cup and change.cup)
        )
        outlines = outlines_of_curves(disc, cup, shape)
        return persons_drawing(outlines, row, no_cup=change.no_cup or bool(len(cup)), header=header)

    def _named(self, row: Row, name: str) -> Drawing:
        offered = (drawing for row_id, drawing in list(self._offered) if row_id == row.id)
        known = (
            row.drawing,
            row.result.drawing,
            *(review.drawing for review in reversed(row.history)),
            *offered,
        )
        if drawing := row.whole(
            next((each for each in known if each and each.key and each.name == name), None)
        ):
            return drawing
        raise ConflictError("the model has drawn new outlines since these were shown; look at it again")

    def _model_of(self, row: Row) -> Model:
        """The row's own, while that is still at hand."""
        with suppress(CupdiscError):
            if place := self.results.models.get(row.result.model):
                return load_model(path_at(place))
        return load_model(DEFAULT_MODEL)


def summary(row: Row) -> dict[str, Any]:
    return {"entry": index_entry(row), "card": card(row)}


def _curves(drawing: Drawing | None) -> dict[str, Any] | None:
    if not drawing or not drawing.key:
        return None
    outlines = drawing.packed().outlines()
    disc, cup = (
        curve_of(part, outlines.left, outlines.top).round(2).tolist()
        for part in (outlines.disc, outlines.cup)
    )
    return {
        "drawing": drawing.name,
        "by_person": drawing.by_person,
        "no_cup": drawing.vcdr == 0,
        "fovea": drawing.fovea,
        "shape": outlines.photo_shape,
        "disc": disc,
        "cup": cup or None,
    }


def _review_fields(review: Review) -> dict[str, Any]:
    names = (
        "token",
        "time",
        "grader",
        "verdict",
        "reason",
        "note",
        "eye",
        "fovea",
        "aside",
        "edited_file",
        "audit",
    )
    return {name: getattr(review, name) for name in names} | {
        "drawing": review.drawing and review.drawing.name
    }
