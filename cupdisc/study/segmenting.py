"""Running a model over photos, into a results folder."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cupdisc.core.acquisition import UNSTATED, Acquisition
from cupdisc.core.fingerprint import fingerprint
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome
from cupdisc.study.report import save_card, write_report
from cupdisc.study.results import ResultFolder

# Sees a photo's outcome, in a worker thread, and returns more for its card in the report.
Observer = Callable[[str, Outcome], dict[str, Any]]


def segment_to_folder(
    model: Model, photos: Mapping[str, Path], output: Path, acquisition: Acquisition = UNSTATED
) -> ResultFolder:
    """Write the masks, the table and the report, going on from what an earlier run has finished."""
    results = ResultFolder(output, photos, fingerprint(model.files, model.settings, acquisition))
    with results.writing():
        fill_folder(results, model, acquisition, lambda name, outcome: {})
        write_report(results)
    return results


def fill_folder(results: ResultFolder, model: Model, acquisition: Acquisition, observe: Observer) -> None:
    def finish(name: str, outcome: Outcome) -> tuple[dict[str, Any], dict[str, Any]]:
        return results.save(name, outcome), save_card(results, name, outcome) | observe(name, outcome)

    for row, card in segment_all(model, results.pending, finish, acquisition=acquisition):
        results.add(row, card)
    results.write_table()
