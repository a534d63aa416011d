"""Measuring the outlines that a person drew."""

from cupdisc.analysis.measurements import Extent
from cupdisc.core.geometry import Point
from cupdisc.core.outlines import Outlines
from cupdisc.io.formats.decoded import Header
from cupdisc.study.drawings import drawing_of, measured
from cupdisc.study.records import Drawing
from cupdisc.study.row import Row


def persons_drawing(outlines: Outlines, row: Row, *, no_cup: bool, header: Header | None = None) -> Drawing:
    """It takes over what is known of the photo: from the row or, where the model failed, from `header`."""
    before, header = row.drawing, header or Header()
    eye = row.photos_eye or header.eye
    frame = (before and before.frame) or header.frame
    pixel_size = row.pixel_size or header.likely_pixel_size(Extent.both(outlines, frame)[0].height)
    disc_only = not (no_cup or outlines.cup.any())
    values = measured(
        outlines,
        eye=eye,
        pixel_size=pixel_size,
        frame=frame,
        fovea=_fovea(outlines, row),
        disc_only=disc_only,
    )
    model = before.model if before else ""
    return drawing_of(outlines, values, frame, model=model, by_person=True, pixel_size=pixel_size)


def _fovea(outlines: Outlines, row: Row) -> Point | None:
    """The model's, unless it looked around something else than this disc."""
    if not (row.drawing and row.drawing.fovea and (before := row.packed())):
        return None
    (top, left, height, width), (disc, _) = before.box, Extent.both(outlines)
    return row.drawing.fovea if left < disc.x < left + width and top < disc.y < top + height else None
