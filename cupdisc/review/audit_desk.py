"""A grader's work on an audit. The page gets nothing but the photos and that grader's own outlines."""

from msgspec.structs import replace

from cupdisc.review.changes import Change, ConflictError, Point
from cupdisc.review.desk import Desk
from cupdisc.study.audit import audit_rows
from cupdisc.study.records import Files, Result, Review, Source
from cupdisc.study.results import ResultFolder
from cupdisc.study.row import Row


class AuditDesk(Desk):
    def __init__(self, results: ResultFolder, grader: str) -> None:
        super().__init__(results)
        self.grader = grader
        with results.locked():
            self._numbers = {row.id: number for number, row in enumerate(audit_rows(results), 1)}

    def rows(self) -> list[Row]:
        with self.results.locked():
            return [self.row(row_id) for row_id in self._numbers if row_id in self.results.rows]

    def row(self, row_id: str) -> Row:
        """A stand-in without the model's result, others' work, or a name that could tell a diagnosis."""
        row = super().row(row_id)
        if row_id not in self._numbers:
            raise ConflictError("this photo is not in the audit")
        source, own = row.source, (each for each in row.history if each.audit and each.grader == self.grader)
        blind = Row(
            row.id,
            row.drawings,
            Source(
                row.id,
                f"Photo {self._numbers[row_id]}",
                "",
                source.place,
                source.nearby,
                source.version,
                source.content,
            ),
            Result(row.id, "review", "to be outlined"),
            Files(row.id, {}, row.files.preview),
            history=tuple(replace(each, aside=False) for each in own),
            changed=row.changed,
        )
        blind.review = blind.history[-1] if blind.history else blind.review
        return blind

    def outline_at(self, point: Point) -> None:
        raise ConflictError("an audit's outlines are drawn without the model")

    def _take_in(self, row: Row) -> None:
        """The masks are the study's, not the audit's."""

    def _write_files(self, row: Row, review: Review) -> None:
        """Nor does an audit change them."""

    def _store(self, row: Row, change: Change) -> Review:
        review = replace(self._review(row, change), grader=self.grader, audit=True)
        self.results.add_persons_work(replace(review, aside=True))
        return review
