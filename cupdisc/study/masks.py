"""The files in `masks/`. They show the rows' outlines, and a change to one is a person's correction.

A record is always stored before its mask is written, and a mask is always read before it is replaced.
"""

import logging
import uuid
from collections.abc import Mapping

from msgspec.structs import replace

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError, DiskFullError
from cupdisc.core.fingerprint import digest, version_of
from cupdisc.core.outlines import Outlines
from cupdisc.core.paths import printable
from cupdisc.io.folders import MASKS
from cupdisc.io.labels import read_label
from cupdisc.io.masks import encode_mask, encode_nifti_mask
from cupdisc.io.photo import Photo
from cupdisc.study.corrections import persons_drawing
from cupdisc.study.places import photo_of
from cupdisc.study.previews import fit_preview
from cupdisc.study.records import Review, Stamp, now
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import NIFTI, PNG, Row

logger = logging.getLogger(__name__)


def encode_masks(outlines: Outlines, nifti_header: bytes) -> dict[str, bytes]:
    mask = outlines.mask()
    return {PNG: encode_mask(mask)} | ({NIFTI: encode_nifti_mask(mask, nifti_header)} if nifti_header else {})


def sync_masks(results: ResultFolder, *, quiet: bool = False) -> None:
    """Take in every edit, and write every mask that is missing or out of date."""
    with results.locked():
        rows = list(results.ordered())
    edited = 0
    for row_id in [row.id for row in rows if not _is_in_step(results, row)]:
        with results.locked():
            if row := results.rows.get(row_id):
                edited += sync_row(results, row)
    if edited:
        logger.warning(
            "Masks that were edited in %s, and count as corrections: %d", results.folder / MASKS, edited
        )
    for row in (row for row in rows if not quiet and row.mask_problem):
        logger.warning(
            "The edited mask of %s is left as it is, and not measured: %s", row.source.file, row.mask_problem
        )


def sync_row(results: ResultFolder, row: Row) -> bool:
    """Returns whether its mask had been edited."""
    if edited := take_in_edit(results, row):
        fit_preview(results, row)
    write_masks(results, row)
    return edited


def take_in_edit(results: ResultFolder, row: Row) -> bool:
    before = row.review
    for suffix in row.mask_suffixes:
        file, stamp = results.file_for(row.id, MASKS, suffix), row.files.masks.get(suffix)
        version = version_of(file)
        if not version or (stamp and stamp.version == version):
            continue
        content = file.read_bytes()
        new = Stamp(version, digest(content))
        if stamp and stamp.digest == new.digest:
            new = replace(stamp, version=version)
        elif content:  # a power cut can leave an empty file
            try:
                new = replace(new, key=_read_edit(results, row, suffix, content))
            except DiskFullError:
                raise
            except CupdiscError as error:
                new = replace(new, problem=printable(str(error).replace(str(file), "the file")))
        results.add(replace(row.files, id=row.id, masks=row.files.masks | {suffix: new}))
    return row.review is not before


def write_masks(
    results: ResultFolder, row: Row, *, encoded: Mapping[str, bytes] | None = None, overrule: bool = False
) -> None:
    """Call `take_in_edit` first.

    Args:
        encoded: the files of the row's drawing, where they are at hand.
        overrule: also replace an edit that cannot be read, and keep a copy of it.
    """
    drawing, stamps = row.whole(row.measured_drawing), dict(row.files.masks)
    if row.measured_drawing and not (drawing and drawing.key):
        return
    for suffix in {*row.mask_suffixes, *stamps}:
        file, stamp = results.file_for(row.id, MASKS, suffix), stamps.get(suffix)
        exists = bool(stamp) and file.exists()
        if stamp and exists and stamp.problem:
            if not overrule:
                continue
            results.keep(f"{MASKS}/{row.id}{suffix}", file.read_bytes())
        wanted = drawing if suffix in row.mask_suffixes else None
        if wanted and stamp and exists and stamp.key == wanted.key:
            continue
        if exists:
            results.add(durable=True)  # or after a power cut the new file could pass for an edit
        if wanted:
            encoded = encoded or encode_masks(wanted.packed().outlines(), row.result.nifti_header)
            atomic_write(file, encoded[suffix])
            stamps[suffix] = Stamp(version_of(file), digest(encoded[suffix]), wanted.key)
        elif stamps.pop(suffix, None):
            file.unlink(missing_ok=True)
    if stamps != row.files.masks:
        results.add(replace(row.files, id=row.id, masks=stamps))


def _is_in_step(results: ResultFolder, row: Row) -> bool:
    drawing = row.measured_drawing
    for suffix in row.mask_suffixes:
        stamp, version = row.files.masks.get(suffix), version_of(f"{results.folder}/{MASKS}/{row.id}{suffix}")
        if version != (stamp.version if stamp else ""):
            return False
        if not (stamp and stamp.problem) and (stamp.key if stamp else "") != (drawing.key if drawing else ""):
            return False
    return True


def _read_edit(results: ResultFolder, row: Row, suffix: str, content: bytes) -> str:
    """Store the file's outlines as a correction, unless they are the row's own. Returns their key."""
    now_shown = row.whole(row.drawing) if row.drawing and row.drawing.key else None
    header, shape = None, None
    if now_shown:
        outlines = now_shown.packed().outlines()
        if content == encode_masks(outlines, row.result.nifti_header)[suffix]:  # written just before a kill
            return now_shown.key
        shape = outlines.photo_shape
    elif place := photo_of(results, row):
        photo = Photo(place)
        header, shape = photo.header, photo.shape
    outlines = Outlines.of_mask(read_label([results.file_for(row.id, MASKS, suffix)], shape))
    no_cup = row.review.no_cup and not outlines.cup.any()
    drawing = persons_drawing(outlines, row, no_cup=no_cup, header=header)
    if not now_shown or drawing.key != now_shown.key:
        review = Review(
            row.id, uuid.uuid4().hex, now(), verdict="corrected", drawing=drawing, edited_file=True
        )
        results.add_persons_work(row.review.carried_into(replace(review, no_cup=no_cup)))
    return drawing.key
