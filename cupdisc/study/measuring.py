"""Adding photos with a person's masks to a results folder."""

import uuid
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from cupdisc.analysis.laterality import Anatomy, position_in_field
from cupdisc.analysis.quality import Appearance
from cupdisc.core.acquisition import Acquisition, Eye
from cupdisc.core.fingerprint import content_of
from cupdisc.core.geometry import Window, ellipse_window
from cupdisc.core.outlines import Outlines
from cupdisc.core.threads import map_in_threads
from cupdisc.io.cases import Case, check_cases, refuse_to_replace_truth
from cupdisc.io.photo import Photo
from cupdisc.study.batch import Batch, Prepared
from cupdisc.study.drawings import drawing_of, measured
from cupdisc.study.masks import take_in_edit, write_masks
from cupdisc.study.places import place_of
from cupdisc.study.previews import fit_preview, preview_of
from cupdisc.study.records import Drawing, Result, Review, now
from cupdisc.study.row import Row
from cupdisc.study.subjects import SubjectOptions

_VIEW, _VIEW_SCALE = 256, 1.6  # in pixels, and in disc diameters


def measure_to_folder(
    cases: Sequence[Case], output: Path, acquisition: Acquisition, *, subjects: SubjectOptions, grader: str
) -> Batch:
    """Each mask becomes a correction, unless its row has had those outlines: a later review stands."""
    refuse_to_replace_truth(output, (file for case in cases for file in case.mask_files))
    labels = check_cases(cases)
    photos = {case.name: case.photo for case in cases}
    batch = Batch(
        output, photos, model="", model_folder=None, run=None, acquisition=acquisition, subjects=subjects
    )
    results = batch.results

    def prepare(case: Case) -> tuple[Prepared, Drawing]:
        return _prepare(case, labels[case.name].outlines(), acquisition)

    with batch.finishing():
        for case, (prepared, drawing) in zip(cases, map_in_threads(prepare, cases), strict=True):
            with results.lock("views"), results.locked():
                row = results.placed.get(place_of(case.photo))
                if row and row.source.content == prepared.content and row.result.model:
                    stated = {
                        "stated_eye": prepared.result.stated_eye,
                        "pixel_size": prepared.result.pixel_size,
                    }
                    results.add(replace(row.result, **{name: each for name, each in stated.items() if each}))
                else:
                    batch.store(prepared)
                take_in_edit(results, row := results.placed[place_of(case.photo)])
                earlier = ((each.drawing.key, each.no_cup) for each in row.history if each.drawing)
                if (drawing.key, case.no_cup) not in earlier:
                    results.add_persons_work(row.review.carried_into(_review(row, case, drawing, grader)))
                write_masks(results, row)
                fit_preview(results, row)
    return batch


def _review(row: Row, case: Case, drawing: Drawing, grader: str) -> Review:
    return Review(
        row.id,
        uuid.uuid4().hex,
        now(),
        grader=grader,
        verdict="accepted" if case.accepted else "corrected",
        no_cup=case.no_cup,
        drawing=drawing,
        edited_file=True,
    )


def _prepare(case: Case, outlines: Outlines, acquisition: Acquisition) -> tuple[Prepared, Drawing]:
    photo = Photo(case.photo)
    header, disc = photo.header, ellipse_window(outlines.disc).on_grid(left=-outlines.left, top=-outlines.top)
    stated_eye = acquisition.eye or header.eye
    pixel_size = acquisition.pixel_sides or header.likely_pixel_size(round(disc.side))
    values = measured(
        outlines,
        eye=stated_eye or _eye_in_picture(photo, disc),
        pixel_size=pixel_size,
        frame=header.frame,
        disc_only=not (case.no_cup or outlines.cup.any()),
    )
    drawing = drawing_of(outlines, values, header.frame, by_person=not case.accepted, pixel_size=pixel_size)
    result = Result(
        "",
        "failed",
        "no model has outlined it",
        stated_eye=stated_eye,
        pixel_size=pixel_size,
        nifti_header=header.voxel_grid.mask_header() if header.voxel_grid else b"",
    )
    return Prepared(case.name, content_of(case.photo), result, preview=preview_of(photo, disc)), drawing


def _eye_in_picture(photo: Photo, disc: Window) -> Eye | None:
    frame, upright = photo.header.frame, photo.upright()
    disc = Window(*frame.upright_point(disc.x, disc.y, photo.shape), disc.side)
    view, on_view = (
        upright.crop(disc.widened(_VIEW_SCALE), _VIEW),
        Window(_VIEW / 2, _VIEW / 2, _VIEW / _VIEW_SCALE),
    )
    if frame.is_doubtful or Appearance.of(view, on_view).blurred:
        return None
    return Anatomy.of(view, on_view).eye(position_in_field(upright, disc))
