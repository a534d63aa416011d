"""What a results folder stores. Each record is a line of JSON, and `id` names the row that it belongs to.

The large parts stay as `Raw` JSON until they are needed.
"""

from datetime import datetime, timezone
from typing import Any, Literal

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from cupdisc.core.acquisition import Eye
from cupdisc.core.frame import Frame
from cupdisc.core.geometry import Point
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.io.subject import Subject

Verdict = Literal["", "accepted", "corrected", "rejected"]
PixelSize = tuple[float, float]

_ABSENT = Raw()


def now() -> str:
    return datetime.now(timezone.utc).astimezone().isoformat(timespec="seconds")


class Record(Struct, tag=str.lower, omit_defaults=True, frozen=True, gc=False):
    pass


class Drawing(Struct, omit_defaults=True, frozen=True, gc=False):
    """A disc and a cup, with their measurements.

    Attributes:
        key: equal for equal masks. Empty where a folder of 0.6.0 kept only the numbers.
        label: a `PackedLabel`.
        stored_at: for a `Result`, where the `DrawingFile` has those three large parts in their place.
        model: the one that drew it, or whose drawing the person started from.
        vcdr: None where only the disc was drawn.
        eye, pixel_size, frame, fovea: what the measurements were made with.
    """

    key: str
    label: Raw = _ABSENT
    polygons: Raw = _ABSENT
    measurements: Raw = _ABSENT
    stored_at: tuple[int, int] | None = None
    model: str = ""
    by_person: bool = False
    vcdr: float | None = None
    vcdr_margin: float | None = None
    eye: Eye | None = None
    pixel_size: PixelSize | None = None
    frame: Frame | None = None
    fovea: Point | None = None

    @property
    def name(self) -> str:
        return f"{self.key}-{'person' if self.by_person else 'model'}"

    def packed(self) -> PackedLabel:
        return msgspec.json.decode(self.label, type=PackedLabel)


# The model's work, and what cupdisc knows about the files.


class Source(Record, frozen=True):
    """A row's photo.

    Attributes:
        id: also the name of the row's mask and preview, so it never changes.
        file: the row's name in the table. It is `found_as`, unless another row had that name.
        found_as: the photo's path from the folder given.
        place: where it was last seen, percent-encoded; empty where that is not known.
        nearby: the same from the results folder, for when the two move together.
        listed, named, tagged: what a sheet, its path and its DICOM fields say of it, in that rank.
        other_patient: the row of the same photo under another patient.
    """

    id: str
    file: str
    found_as: str
    place: str = ""
    nearby: str = ""
    version: str = ""
    content: str = ""
    listed: Subject | None = None
    named: Subject | None = None
    tagged: Subject | None = None
    other_patient: str = ""


class Result(Record, frozen=True):
    """What the model made of a photo.

    Attributes:
        run: a fingerprint of the model and the options; empty where the photo is to be tried again.
        stated_eye, pixel_size: from the options or the photo's file. They also hold for a person's outlines.
        seen_eye: the side that the picture shows.
        nifti_header: for the second mask of a NIfTI photo.
        extras: more for the report to show, such as the scores of an evaluation.
    """

    id: str
    status: str
    reason: str = ""
    run: str = ""
    model: str = ""
    drawing: Drawing | None = None
    stated_eye: Eye | None = None
    seen_eye: Eye | None = None
    pixel_size: PixelSize | None = None
    quality: float | None = None
    nifti_header: bytes = b""
    extras: dict[str, Any] | None = None


class Stamp(Struct, omit_defaults=True, frozen=True, gc=False):
    """A file in `masks/` as cupdisc last saw it: the `key` of its drawing, or why it cannot be read."""

    version: str
    digest: str
    key: str = ""
    problem: str = ""


class Files(Record, frozen=True):
    """A row's masks by their suffixes, and the x, y and side of the square that its preview shows."""

    id: str
    masks: dict[str, Stamp]
    preview: tuple[float, float, float] | None = None


class ModelPlace(Record, frozen=True):
    model: str
    place: str


class Remembered(Record, frozen=True):
    """The options that hold for later runs.

    Attributes:
        pattern: for the photos that have none yet.
        sheet, titles: its place, and the user's titles for its columns.
        reference: a column of the user's, and the value that marks the healthy in it.
        fields: all of `Subject` that any row has had, which the table has columns for.
    """

    pattern: str = ""
    sheet: str = ""
    titles: dict[str, str] | None = None
    dicom_fields: bool = False
    reference: tuple[str, str] | None = None
    blank_margins: bool = False
    fields: tuple[str, ...] = ()


class Written(Record, frozen=True):
    """The digests at which a file in the folder is as cupdisc wrote it."""

    name: str
    digests: tuple[str, ...]


class Suggested(Record, frozen=True):
    """The photos that a person has set out to correct."""

    ids: tuple[str, ...] = ()


class TableDigests(Record, frozen=True):
    """Those of `measurements.csv` at which it holds nothing that the records lack."""

    digests: list[str]


# A person's work.


class Review(Record, frozen=True):
    """All that a person had said of a photo at one moment. The latest counts, and the others are its history.

    Attributes:
        token: names this review, so that one that is sent twice is stored once.
        drawing: None where the row follows the model.
        no_cup: the disc has none. Without this flag, an empty cup was not drawn.
        fovea: its x and y, or neither where it is out of view. None where the row follows the model.
        aside: it was made without knowing of a later one, as in a second tab, so it does not count.
        edited_file: it came from a mask that was edited with another program.
        audit: it was drawn from nothing, with all else hidden. It is always `aside`.
    """

    id: str
    token: str
    time: str
    grader: str = ""
    verdict: Verdict = ""
    reason: str = ""
    note: str = ""
    eye: Eye | None = None
    no_cup: bool = False
    drawing: Drawing | None = None
    fovea: tuple[float, ...] | None = None
    aside: bool = False
    edited_file: bool = False
    audit: bool = False

    def carried_into(self, later: "Review") -> "Review":
        """A mask's file says nothing of these."""
        return replace(later, note=self.note, eye=self.eye, fovea=self.fovea)


class Cells(Record, frozen=True):
    """A row's cells in the user's own columns."""

    id: str
    time: str
    cells: dict[str, str]


class Columns(Record, frozen=True):
    time: str
    names: list[str]


class Audit(Record, frozen=True):
    """The contents of the photos that were drawn for an audit, in their order. They never train a model."""

    time: str
    contents: list[str]


ModelRecord = Source | Result | Files | ModelPlace | Remembered | Written | Suggested | TableDigests
PersonRecord = Review | Cells | Columns | Audit
