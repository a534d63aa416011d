"""One photo of a study as it now stands: the model's result, under whatever a person has said."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import msgspec
from msgspec.structs import replace

from cupdisc.analysis.magnification import CORRECTED, corrected_sizes
from cupdisc.core.acquisition import Eye
from cupdisc.io.folders import MASKS
from cupdisc.io.labels.packed import PackedLabel
from cupdisc.io.subject import Subject
from cupdisc.study.drawing_file import DrawingFile
from cupdisc.study.drawings import MEASUREMENTS, measured
from cupdisc.study.records import Drawing, Files, PixelSize, Result, Review, Source

PNG, NIFTI, PREVIEW_SUFFIX = ".png", ".nii.gz", ".jpg"
_FOVEA, _LATER = MEASUREMENTS.index("fovea_x_px"), MEASUREMENTS.index("ist_rule")
# Those of each release come after those of the one before.
COLUMNS = [
    *("file", "status", "reason", "mask", *MEASUREMENTS[:_FOVEA], "nifti_mask"),
    *("outlined_by", "verdict", "model", *MEASUREMENTS[_FOVEA:_LATER]),
    *("no_cup", "reviewed_by", "reviewed_at", "review_note", "quality", *MEASUREMENTS[_LATER:]),
]
# Only in a study that has these fields of `Subject`.
SUBJECT_COLUMNS = {
    "patient": ["patient"],
    "date": ["date"],
    "axial_length": ["axial_length_mm", "magnification", *CORRECTED],
}

_NO_SUBJECT = Subject()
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
    def subject(self) -> Subject:
        source = self.source
        if source.listed or source.tagged:
            return reduce(Subject.over, filter(None, (source.listed, source.named, source.tagged)))
        return source.named or _NO_SUBJECT

    @property
    def patient(self) -> str:
        """The subject's, or else from the user's own column `patient`. Empty where neither says."""
        own = (cell for name, cell in self.users_cells.items() if name.casefold() == "patient")
        return self.subject.patient or next(own, "")

    @property
    def eye(self) -> Eye | None:
        return self.review.eye or self.photos_eye

    @property
    def photos_eye(self) -> Eye | None:
        """The side, but for what a reviewer has set."""
        result, drawing = self.result, self.drawing
        return self.subject.eye or result.stated_eye or result.seen_eye or (drawing.eye if drawing else None)

    @property
    def pixel_size(self) -> PixelSize | None:
        side, drawing = self.subject.pixel_size, self.review.drawing
        return (side, side) if side else self.result.pixel_size or (drawing.pixel_size if drawing else None)

    @property
    def contradictions(self) -> list[str]:
        """Between what is stated of the photo and what else is known."""
        found, seen, other = [], self.result.seen_eye, self.source.other_patient
        if seen and not self.review.eye and self.photos_eye != seen:
            found.append("the picture looks like the other eye than the stated one")
        return [*found, "the same photo is also under another patient"] if other else found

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
        status, reason = self.result.status, self.result.reason
        if status != "failed" and (contradictions := self.contradictions):
            return "review", "; ".join(filter(None, [reason, *contradictions]))
        return status, reason

    def facts_for(self, drawing: Drawing) -> dict[str, Any] | None:
        """What to measure a drawing with; None where it has been."""
        fovea = drawing.fovea if self.review.fovea is None else self.review.fovea or None
        facts = {"eye": self.eye, "pixel_size": self.pixel_size, "fovea": fovea}
        if not drawing.key or tuple(facts.values()) == (drawing.eye, drawing.pixel_size, drawing.fovea):
            return None
        return facts | {
            "frame": drawing.frame,
            "vcdr_margin": drawing.vcdr_margin,
            "disc_only": drawing.vcdr is None,
        }

    def measurements(self) -> dict[str, Any]:
        if not (drawing := self.whole(self.measured_drawing)):
            return {}
        facts = self.facts_for(drawing)
        values = (
            measured(drawing.packed().outlines(), **facts)
            if facts
            else msgspec.json.decode(drawing.measurements)
        )
        if length := self.subject.axial_length:
            values |= {name: round(size, 4) for name, size in corrected_sizes(values, length).items()}
        return values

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
        values |= {
            "quality": self.result.quality,
            "verdict": review.verdict,
            "model": (self.drawing or self.result).model,
        }
        values |= {"reviewed_by": review.grader, "reviewed_at": review.time, "review_note": review.note}
        subject = self.subject
        values |= {"patient": subject.patient, "date": subject.date, "axial_length_mm": subject.axial_length}
        values["eye"] = values.get("eye") or subject.eye
        return {column: value for column, value in values.items() if value is not None and value != ""}


def status_summary(statuses: Iterable[object]) -> str:
    counts = Counter(statuses)
    total = counts.total()
    photos = f"{total} photo{'' if total == 1 else 's'}"
    return f"{photos}: {counts['ok']} ok, {counts['review']} to review, {counts['failed']} failed"
