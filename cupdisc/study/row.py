"""One photo of a study as it now stands: the model's result, under whatever a person has said."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import msgspec
from msgspec.structs import replace

from cupdisc.core.acquisition import Eye
from cupdisc.io.folders import MASKS
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.study.drawing_file import DrawingFile
from cupdisc.study.drawings import MEASUREMENTS, measured
from cupdisc.study.records import Drawing, Files, PixelSize, Result, Review, Source

PNG, NIFTI, PREVIEW_SUFFIX = ".png", ".nii.gz", ".jpg"
_FOVEA = [name for name in MEASUREMENTS if "fovea" in name]
# Those of each release come after those of the one before.
COLUMNS = [
    *("file", "status", "reason", "mask", *MEASUREMENTS[: -len(_FOVEA)], "nifti_mask"),
    *("outlined_by", "verdict", "model", *_FOVEA, "no_cup", "reviewed_by", "reviewed_at", "review_note"),
]
SUBJECT_COLUMNS = ("patient", "date")  # only in a study whose names give them

_LOST = "failed", "its result is lost, as after a power cut; run cupdisc segment again"
_NO_REVIEW = Review("", "", "")
_NO_SOURCE, _NO_RESULT, _NO_FILES = (
    Source("", "", ""),
    Result("", "failed", "it is not measured yet"),
    Files("", {}),
)


@dataclass(slots=True, eq=False)
class Row:
    """
    Attributes:
        review: the one that counts; blank where there is none.
        history: all reviews, oldest first.
        changed: a count that rises with each change to any row, as it stood at this row's last.
    """

    id: str
    drawings: DrawingFile
    source: Source = _NO_SOURCE
    result: Result = _NO_RESULT
    files: Files = _NO_FILES
    review: Review = _NO_REVIEW
    history: tuple[Review, ...] = ()
    users_cells: Mapping[str, str] = field(default_factory=dict)
    changed: int = 0

    @property
    def drawing(self) -> Drawing | None:
        """A rejected photo keeps its own, though it has no mask and no numbers."""
        return self.review.drawing or self.result.drawing

    @property
    def measured_drawing(self) -> Drawing | None:
        return None if self.review.verdict == "rejected" else self.drawing

    @property
    def is_label(self) -> bool:
        """Whether a person has drawn or accepted its outlines."""
        return self.review.verdict in ("accepted", "corrected")

    @property
    def has_persons_work(self) -> bool:
        return bool(self.history or self.users_cells or self.mask_problem)

    @property
    def mask_suffixes(self) -> tuple[str, ...]:
        return (PNG, NIFTI) if self.result.nifti_header else (PNG,)

    @property
    def mask_problem(self) -> str:
        for stamp in self.files.masks.values():
            if stamp.problem:
                return stamp.problem
        return ""

    @property
    def photos_eye(self) -> Eye | None:
        """The side, but for what a reviewer has set."""
        drawing, subject = self.drawing, self.source.subject
        return (
            (subject.eye if subject else None) or self.result.stated_eye or (drawing.eye if drawing else None)
        )

    @property
    def patient(self) -> str:
        """From the photo's path, or else from the user's own column `patient`. Empty where neither says."""
        if self.source.subject and self.source.subject.patient:
            return self.source.subject.patient
        return next((cell for name, cell in self.users_cells.items() if name.casefold() == "patient"), "")

    @property
    def pixel_size(self) -> PixelSize | None:
        drawing = self.drawing
        return self.result.pixel_size or (drawing.pixel_size if drawing else None)

    def whole(self, drawing: Drawing | None) -> Drawing | None:
        """One of its drawings, with the large parts."""
        return drawing and self.drawings.whole(drawing)

    def whole_result(self) -> Result:
        if (drawing := self.whole(self.result.drawing)) or not self.result.drawing:
            return replace(self.result, drawing=drawing)
        return Result(self.id, *_LOST)

    def packed(self) -> PackedLabel | None:
        """The outlines of `drawing`."""
        drawing = self.whole(self.drawing)
        return drawing.packed() if drawing and drawing.key else None

    def status_and_reason(self) -> tuple[str, str]:
        review = self.review
        if review.verdict == "rejected":
            return "failed", review.reason
        if problem := self.mask_problem:
            return "review", f"the mask was edited, and these are the numbers from before, since {problem}"
        if review.drawing and review.verdict:
            return "ok", "only the disc was drawn" if review.drawing.vcdr is None else ""
        if review.drawing:
            return "review", "a person has chosen these outlines of the model's, but not accepted them"
        return self.result.status, self.result.reason

    def measurements(self) -> dict[str, Any]:
        if not (drawing := self.whole(self.measured_drawing)):
            return {}
        facts: dict[str, Any] = {"eye": self.review.eye or self.photos_eye, "pixel_size": self.pixel_size}
        facts["fovea"] = drawing.fovea if self.review.fovea is None else self.review.fovea or None
        if not drawing.key or all(getattr(drawing, name) == fact for name, fact in facts.items()):
            return msgspec.json.decode(drawing.measurements)
        facts |= {
            "frame": drawing.frame,
            "vcdr_margin": drawing.vcdr_margin,
            "disc_only": drawing.vcdr is None,
        }
        return measured(drawing.packed().outlines(), **facts)

    def values(self) -> dict[str, Any]:
        """Its cells in `COLUMNS` and `SUBJECT_COLUMNS`, but for the empty ones."""
        review, drawing, (status, reason) = self.review, self.measured_drawing, self.status_and_reason()
        values: dict[str, Any] = {
            "file": self.source.file,
            "status": status,
            "reason": reason,
            **self.measurements(),
        }
        if drawing and "disc_height_px" not in values:
            values["status"], values["reason"] = _LOST
        elif drawing:
            values["outlined_by"] = "person" if drawing.by_person else "model"
            values["no_cup"] = review.no_cup or None
            for column, suffix in zip(("mask", "nifti_mask"), self.mask_suffixes, strict=False):
                values[column] = f"{MASKS}/{self.id}{suffix}"
        values |= {"verdict": review.verdict, "model": (self.drawing or self.result).model}
        values |= {"reviewed_by": review.grader, "reviewed_at": review.time, "review_note": review.note}
        if subject := self.source.subject:
            values |= {"patient": subject.patient, "date": subject.date}
        return {column: value for column, value in values.items() if value not in (None, "")}


def status_summary(statuses: Iterable[object]) -> str:
    counts = Counter(statuses)
    total = counts.total()
    photos = f"{total} photo{'' if total == 1 else 's'}"
    return f"{photos}: {counts['ok']} ok, {counts['review']} to review, {counts['failed']} failed"
