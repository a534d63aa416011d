"""The tables and the report, kept in step with the records."""

import logging
from contextlib import suppress

from cupdisc.study.masks import sync_masks
from cupdisc.study.report import ReportView
from cupdisc.study.results import ResultFolder
from cupdisc.study.summaries import SummariesView
from cupdisc.study.table import TableView

logger = logging.getLogger(__name__)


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
        if not self.table.write():
            logger.warning(
                "%s is open in another program, so it is out of date. Nothing is lost: close it, "
                "and run this command again, or `cupdisc review`",
                self.table.file,
            )
        self.write_summaries()

    def write_summaries(self) -> None:
        self.methods = self.summaries.write()
        self.report.write(self.methods)
