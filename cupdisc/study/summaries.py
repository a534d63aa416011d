"""What is made of all rows together: the tables of eyes, patients and the audit, and the methods."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path
from typing import Any

from cupdisc.core.atomic import atomic_path
from cupdisc.core.fingerprint import content_of
from cupdisc.io.folders import AUDIT, EYES, METHODS
from cupdisc.io.patients import PATIENTS_FILE
from cupdisc.io.tables import cells_of, encode_header, encode_line
from cupdisc.study import methods
from cupdisc.study.audit import AUDIT_COLUMNS, agreements, audit_rows
from cupdisc.study.change import Noise
from cupdisc.study.eyes import eye_columns, eye_row
from cupdisc.study.models import models_at_hand
from cupdisc.study.patients import PATIENT_COLUMNS, REFERENCE_COLUMNS, Reference, patient_row
from cupdisc.study.records import Written
from cupdisc.study.results import ResultFolder
from cupdisc.study.visits import shared_cells, visits_by_patient

logger = logging.getLogger(__name__)

Rows = tuple[list[str], Iterator[dict[str, Any]]]  # with their columns


class Summaries:
    """As the rows stood when it was made."""

    def __init__(self, results: ResultFolder) -> None:
        self.results = results
        with results.locked():
            self.rows, self.columns, self.options = (
                list(results.ordered()),
                results.columns,
                results.remembered,
            )
            self.audited = audit_rows(results)
        self.visits = visits_by_patient(self.rows)
        self.noise = Noise.of(chain.from_iterable(self.visits))
        self.agreements = agreements(self.audited)
        self.reference = None
        if self.options.reference:
            name, value = self.options.reference
            column = next((each for each in self.columns if each.casefold() == name.casefold()), name)
            self.reference = Reference.of(self.visits, column, value)

    def eyes(self) -> Rows:
        columns = eye_columns(self.options.fields)
        own = self._own_columns(columns)
        return [*columns, *own], (
            eye_row(visit, visits, self.noise) | shared_cells(visit.rows, own)
            for visits in self.visits
            for visit in visits
        )

    def patients(self) -> Rows:
        columns = [*PATIENT_COLUMNS, *(REFERENCE_COLUMNS if self.reference else ())]
        own = self._own_columns([*columns, "eye"])
        return [*columns, *own], (
            patient_row(visits, self.reference)
            | shared_cells([row for visit in visits for row in visit.rows], own)
            for visits in self.visits
        )

    def audit(self) -> Rows:
        return AUDIT_COLUMNS, iter(self.agreements)

    def methods(self) -> str:
        return methods.methods_text(
            methods.about_photos(self.rows),
            methods.about_models(self.rows, models_at_hand(self.results)),
            methods.about_audit(len(self.audited), self.agreements),
            methods.about_patients(self.visits, self.noise, self.reference),
        )

    def _own_columns(self, ours: Sequence[str]) -> list[str]:
        return [column for column in self.columns if column.casefold() not in ours]


class SummariesView:
    """Replaces only a file that is as cupdisc wrote it. Beside any other, it writes under another name.

    Attributes:
        files: where each was last written, by its usual name.
        held: whether another program kept one from being written, that time.
    """

    def __init__(self, results: ResultFolder) -> None:
        self.results = results
        self.files: dict[str, Path] = {}
        self.held = False

    def write(self) -> str:
        """Returns the methods."""
        with self.results.lock("views"):
            summaries, self.held = Summaries(self.results), False
            tables = (
                (EYES, summaries.eyes, summaries.visits),
                (PATIENTS_FILE, summaries.patients, summaries.visits),
                (AUDIT, summaries.audit, summaries.agreements),
            )
            for name, make, rows in tables:
                if rows or name in self.results.written:  # which must lose a patient who was removed
                    self._write(name, _lines(*make()))
            self._write(METHODS, [(text := summaries.methods()).encode()])
        return text

    def _write(self, name: str, content: Iterable[bytes]) -> None:
        results, known = self.results, self.results.written.get(name, ())
        file = next(
            file for file in _places(results.folder / name) if not file.exists() or content_of(file) in known
        )
        if file.name != name and self.files.get(name) != file:
            logger.warning(
                "%s is not as cupdisc wrote it, so it stays. The current one is %s",
                results.folder / name,
                file.name,
            )
        self.files[name] = file
        try:
            with atomic_path(file) as partial:
                with partial.open("wb") as stream:
                    stream.writelines(content)
                if (new := content_of(partial)) not in known:
                    with results.locked():  # the old one too, in case of a kill just now
                        results.add(Written(name, tuple(filter(None, (content_of(file), new)))), durable=True)
        except PermissionError:
            if not file.exists():
                raise
            self.held = True
            logger.warning("%s is open in another program, so it is out of date", file)


def _places(file: Path) -> Iterator[Path]:
    return chain(
        [file], (file.with_stem(f"{file.stem}-cupdisc{number or ''}") for number in chain([0], count(2)))
    )


def _lines(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    return chain([encode_header(columns)], (encode_line(cells_of(columns, row)) for row in rows))
