"""Adding a run's photos to a results folder, as the command line and the bundles both do."""

import os
import time
import uuid
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of, fingerprint, version_of
from cupdisc.core.paths import PathLike, distinct_stems, printable, stem_of
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.folders import EVALUATION, MASKS, PREVIEWS
from cupdisc.study.drawings import models_drawing
from cupdisc.study.masks import encode_masks, take_in_edit, write_masks
from cupdisc.study.opening import open_results
from cupdisc.study.places import follow_photos, place_of, placed, unplaced
from cupdisc.study.previews import encode_preview, fit_preview, write_preview
from cupdisc.study.records import Files, ModelPlace, Result, Source
from cupdisc.study.row import NIFTI, PNG, PREVIEW_SUFFIX, Row
from cupdisc.study.subjects import NOT_GIVEN, SubjectOptions, update_subjects
from cupdisc.study.views import Views

_TABLE_SHARE = 0.01  # of a run's time, at most, goes to writing the whole table again


@dataclass(frozen=True)
class Prepared:
    """All of a photo's result that can be made without the folder's lock."""

    name: str
    content: str
    result: Result
    masks: Mapping[str, bytes] | None = None
    preview: tuple[bytes, tuple[float, float, float]] | None = None


class Batch:
    """
    Args:
        model, model_folder: the name and the place of the model that runs.
        run: a fingerprint of all that decides a result. With None, every photo is done again.
        shard: which of how many jobs this is, from 1. It leaves the tables to a later run.
        keep_stated: each row keeps the eye and the pixel size that its earlier run had.

    Attributes:
        pending: the photos that are still to be done.
        changed: how many rows' files held another picture, by whether the row was kept for a person's work.
    """

    def __init__(
        self,
        folder: PathLike,
        photos: Mapping[str, Path],
        *,
        model: str,
        model_folder: Path | None,
        run: str | None,
        acquisition: Acquisition = UNSTATED,
        subjects: SubjectOptions = NOT_GIVEN,
        shard: tuple[int, int] | None = None,
        keep_stated: bool = False,
    ) -> None:
        subjects.check(photos, acquisition)
        self.results = results = open_results(folder, create=True)
        self._stems, self._subjects, self._shard = distinct_stems(list(photos)), subjects, shard
        if shard:  # by name, so that all jobs agree though photos come and go
            number, shards = shard
            photos = {
                name: photo
                for name, photo in photos.items()
                if zlib.crc32(os.fsencode(name)) % shards == number - 1
            }
        self.photos, self.model, self.acquisition = photos, model, acquisition
        self._run = fingerprint([], _code(), run or uuid.uuid4())
        self.changed: Counter[bool] = Counter()
        self._keep_stated = keep_stated
        self.views, self._table_due = Views(results), 0.0
        if not shard:
            self.views.take_in()
        subjects.remember_in(results)
        originals = follow_photos(results, photos)
        self._versions = {name: version_of(photo) for name, photo in photos.items()}
        with results.locked():
            if model_folder and results.models.get(model) != (place := place_of(model_folder)):
                results.add(ModelPlace(model, place))
        for name, original in originals.items():
            self._add_copy(name, original.id)
        with results.locked():
            self.pending = {name: photo for name, photo in photos.items() if not self._is_done(name)}
        if self.pending:
            (results.folder / EVALUATION).unlink(missing_ok=True)

    def prepare(self, name: str, outcome: Outcome, extras: dict[str, Any] | None = None) -> Prepared:
        """Threads may call this at the same time."""
        content = content_of(self.photos[name])
        result = Result("", outcome.status, printable(outcome.reason), self._run, self.model, extras=extras)
        if not isinstance(outcome, Segmentation):
            stated = {"stated_eye": self.acquisition.eye, "pixel_size": self.acquisition.pixel_sides}
            return Prepared(name, content, replace(result, run=self._run if outcome.final else "", **stated))
        grid = outcome.context.header.voxel_grid
        result = replace(
            result,
            drawing=models_drawing(outcome, self.model),
            stated_eye=outcome.stated_eye,
            seen_eye=outcome.seen_eye,
            quality=None if outcome.quality is None else round(outcome.quality, 3),
            pixel_size=outcome.pixel_size,
            nifti_header=grid.mask_header() if grid else b"",
        )
        masks = encode_masks(outcome.outlines, result.nifti_header)
        return Prepared(name, content, result, masks, encode_preview(outcome.crop, outcome.window))

    def add(self, *finished: Prepared) -> None:
        results, appended = self.results, not self._shard
        with results.lock("views"), results.locked():
            for prepared in finished:
                before = len(results.rows)
                row = self.store(prepared)
                appended = appended and len(results.rows) > before and self.views.table.append(row)
        if appended or self._shard:
            return
        if (start := time.monotonic()) >= self._table_due:
            self.views.table.write()
            self._table_due = start + (time.monotonic() - start) / _TABLE_SHARE

    def store(self, prepared: Prepared) -> Row:
        """As `add`, but for the table. Hold the folder's locks."""
        return self._store(self._source(prepared.name, prepared.content), prepared)

    def finish(self) -> None:
        if self._shard:
            return
        with suppress(PermissionError):  # first, or the rows as they were appended would pass for edited
            self.views.table.take_in()
        update_subjects(self.results, afresh=set(self.rows() if self._subjects.names else ()))
        with self.results.lock("views"), self.results.locked():
            if self.results.model_log.length > 5 * len(self.results.rows) + 100:
                self.results.compact()
        self.views.write()

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The views show what was done, even after an error or Ctrl+C."""
        try:
            yield
        except BaseException:
            with suppress(CupdiscError, OSError):
                self.finish()
            raise
        self.finish()

    def rows(self) -> list[Row]:
        """Those of this run's photos."""
        with self.results.locked():
            return list(
                filter(None, (self.results.placed.get(place_of(photo)) for photo in self.photos.values()))
            )

    def _store(self, source: Source, prepared: Prepared) -> Row:
        results, known = self.results, self.results.rows.get(source.id)
        square = prepared.preview[1] if prepared.preview else None
        files = Files(source.id, known.files.masks if known else {}, square)
        result = replace(prepared.result, id=source.id)
        if known and self._keep_stated:
            result = replace(
                result,
                stated_eye=known.result.stated_eye or result.stated_eye,
                pixel_size=known.result.pixel_size or result.pixel_size,
            )
        results.add(source, result, files)
        row = results.rows[source.id]
        write_masks(results, row, encoded=None if row.review.drawing else prepared.masks)
        if prepared.preview:
            write_preview(results, row, *prepared.preview)
        if row.review.drawing or not prepared.preview:
            fit_preview(results, row)
        return row

    def _is_done(self, name: str) -> bool:
        row = self.results.placed.get(place_of(self.photos[name]))
        if not row or row.source.version != self._versions[name] or row.whole_result().run != self._run:
            return False
        return not row.drawing or bool(
            version_of(f"{self.results.folder}/{PREVIEWS}/{row.id}{PREVIEW_SUFFIX}")
        )

    def _source(self, name: str, content: str) -> Source:
        """That of the row at the photo's place, unless a person has worked on another picture in that row."""
        results, photo = self.results, self.photos[name]
        row = results.placed.get(place_of(photo))
        source = row.source if row else self._new_source(name)
        if source.content != content:
            source = replace(source, tagged=None)
        if row:
            take_in_edit(results, row)
        # A file that could not be read was no other picture, and cells beside it are about this one.
        if (
            row
            and content
            and source.content not in ("", content)
            and (row.history or row.result.run or row.drawing)
        ):
            self.changed[row.has_persons_work] += 1
            if row.has_persons_work:
                earlier = self._free_name(_numbered(source.file, "earlier "))
                results.add(replace(unplaced(source), file=earlier))
                source = self._new_source(name)
        return placed(
            source, photo, results.folder, version=self._versions[name], content=content or source.content
        )

    def _new_source(self, name: str) -> Source:
        # Where an earlier batch has the name, the folders above tell the two apart.
        above = self.photos[name].parts[1 : -len(name.split("/"))]
        longer = ["/".join([*above[-depth:], name]) for depth in (1, 2)]
        file = self._free_name(chain([name], longer, islice(_numbered(name), 1, None)))
        first = printable(self._stems[name]) if file == printable(name) else stem_of(file)
        ids = chain([first], (file + "_" * n for n in count()))
        return Source(next(filter(self._is_free, ids)), file, printable(name))

    def _free_name(self, options: Iterable[str]) -> str:
        return next(option for option in map(printable, options) if option not in self.results.named)

    def _is_free(self, row_id: str) -> bool:
        """A mask that is no row's is not cupdisc's to replace."""
        masks = (self.results.file_for(row_id, MASKS, suffix) for suffix in (PNG, NIFTI))
        return row_id.casefold() not in self.results.folded_ids and not any(map(version_of, masks))

    def _add_copy(self, name: str, original_id: str) -> None:
        """A copy of a row's photo gets a row that starts as that one stands."""
        results = self.results
        with results.locked():
            original = results.rows.get(original_id)
            if not original or place_of(self.photos[name]) in results.placed:
                return
            source = self._source(name, original.source.content)
            if original.review.id:
                results.add(source)
                results.add_persons_work(replace(original.review, id=source.id))
            preview, square = results.file_for(original.id, PREVIEWS, PREVIEW_SUFFIX), original.files.preview
            picture = (preview.read_bytes(), square) if square and preview.is_file() else None
            self._store(source, Prepared(name, source.content, original.result, preview=picture))


def _numbered(name: str, word: str = "") -> Iterator[str]:
    return (f"{stem_of(name)} ({word}{number}){name.removeprefix(stem_of(name))}" for number in count(1))


@cache
def _code() -> list[str]:
    """The code that decides a result, by its content, so that it is the same on every machine."""
    package = Path(__file__).parents[1]
    return [
        content_of(file)
        for layer in ("core", "io", "analysis", "inference")
        for file in sorted((package / layer).rglob("*.py"))
    ]
