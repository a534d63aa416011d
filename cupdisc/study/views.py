"""The tables and the report, kept in step with the records."""

import json
import logging
from contextlib import suppress
from pathlib import Path

from cupdisc.core.atomic import atomic_write
from cupdisc.core.fingerprint import fingerprint
from cupdisc.io.folders import EVALUATION, PREVIEWS, RECORDS, REPORT
from cupdisc.study.masks import sync_masks
from cupdisc.study.report import ReportView
from cupdisc.study.results import ResultFolder
from cupdisc.study.summaries import SummariesView
from cupdisc.study.table import TableView

logger = logging.getLogger(__name__)

_LAST_WRITTEN = f"{RECORDS}/views.json"


class Views:
    def __init__(self, results: ResultFolder) -> None:
        self.results, self.methods = results, ""
        self.table, self.report = TableView(results), ReportView(results)
        self.summaries = SummariesView(results)

    def take_in(self) -> None:
        """Store what a person has changed in the folder's files."""
        with suppress(PermissionError):  # a spreadsheet may hold the table
            self.table.take_in()
        sync_masks(self.results)

    def write(self) -> None:
        """Unless they are as they were last written, from the same records."""
        results, mark = self.results, self.results.folder / _LAST_WRITTEN
        with results.lock("views"):
            with results.locked():
                before = self._subject_matter()
                last = (
                    json.loads(mark.read_bytes()) if mark.is_file() and mark.stat().st_size else {"files": {}}
                )
                self.summaries.files = {name: results.folder / file for name, file in last["files"].items()}
                if last.get("state") == self._state():
                    return
            self.summaries.files = {}
            if not (written := self.table.write()):
                logger.warning(
                    "%s is open in another program, so it is out of date. Nothing is lost: close it, "
                    "and run this command again, or `cupdisc review`",
                    self.table.file,
                )
            self.table.forget_lines()  # in a large study, the summaries need their memory
            self.write_summaries()
            with results.locked():
                if written and not self.summaries.held and before == self._subject_matter():
                    files = {name: file.name for name, file in self.summaries.files.items()}
                    atomic_write(mark, json.dumps({"state": self._state(), "files": files}).encode())

    def write_summaries(self) -> None:
        self.methods = self.summaries.write()
        self.report.write(self.methods)

    def _subject_matter(self) -> object:
        """Unlike the logs, this does not change by writing the views."""
        results = self.results
        return results.changes, results.remembered, results.person_log.state

    def _state(self) -> str:
        results = self.results
        files = [
            results.drawings.file,
            self.table.file,
            results.folder / REPORT,
            results.folder / EVALUATION,
            *self.summaries.files.values(),
        ]
        files += sorted(
            [*results.folder.glob(f"{PREVIEWS}/cards-*.js"), *Path(__file__).parent.rglob("*.[jp][sy]")]
        )
        return fingerprint(files, results.model_log.state, results.person_log.state)
