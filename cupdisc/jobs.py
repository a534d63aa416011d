"""What the commands do, apart from parsing and printing."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cupdisc.batch import segment_all
from cupdisc.cases import Case, check_cases
from cupdisc.known import NOTHING_KNOWN, Known
from cupdisc.model import Model
from cupdisc.outlines import Outlines
from cupdisc.report import save_card, shown, svg_outlines, write_report
from cupdisc.results import ResultFolder
from cupdisc.segmentation import Outcome, Segmentation
from cupdisc.storage import fingerprint

if TYPE_CHECKING:
    from cupdisc.evaluation import Evaluation

# Sees a photo's outcome, in a worker thread, and returns more for its card in the report.
Observer = Callable[[str, Outcome], dict[str, Any]]


def segment_to_folder(
    model: Model, photos: Mapping[str, Path], output: Path, known: Known = NOTHING_KNOWN
) -> ResultFolder:
    """Write the masks, the table and the report, going on from what an earlier run has finished."""
    results = ResultFolder(output, photos, fingerprint(model.files, model.settings, known))
    with results.writing():
        _fill(results, model, known, lambda name, outcome: {})
        write_report(results)
    return results


def evaluate_cases(
    model: Model,
    cases: Sequence[Case],
    output: Path | None = None,
    diagnoses: Mapping[str, bool] | None = None,
) -> "Evaluation":
    """Score a model from whole photos, against the cases' masks if they have any, and against `diagnoses`.

    With `output`, also write the results, the scores and their report there.
    """
    # SciPy and Matplotlib take longer to import than a photo takes to segment.
    from cupdisc.evaluation import Evaluation
    from cupdisc.roc import Roc
    from cupdisc.scores import label_for, score

    photos = {case.name: case.photo for case in cases}
    labels = {case.name: case.labels for case in cases if case.labels}
    checked = check_cases([case for case in cases if case.labels], photos_too=False)
    scores, vcdr = {}, {}

    def observe(name: str, outcome: Outcome) -> dict[str, Any]:
        found = outcome if isinstance(outcome, Segmentation) else None
        if found:
            vcdr[name] = found.vcdr
        if name not in labels:
            return {}
        label = checked[name].unpacked() if name in checked else label_for(outcome, labels[name])
        its = scores[name] = score(outcome, label)
        numbers = {
            key: shown(getattr(its, key)) for key in ("disc_dice", "cup_dice", "vcdr_error", "true_vcdr")
        }
        return numbers | ({"truth": svg_outlines(found, Outlines.of_mask(label))} if found and output else {})

    def evaluation() -> Evaluation:
        roc = Roc.of({name: vcdr.get(name, 0) for name in photos}, diagnoses) if diagnoses else None
        return Evaluation({name: scores[name] for name in labels}, roc, failed=len(photos) - len(vcdr))

    if not output:
        list(segment_all(model, photos, observe))
        return evaluation()

    from cupdisc.plots import evaluation_plots

    results = ResultFolder(output, photos)
    with results.writing():
        _fill(results, model, NOTHING_KNOWN, observe)
        result = evaluation()
        result.write(output)
        write_report(results, "evaluation.html", evaluation=result, plots=evaluation_plots(result))
    return result


def _fill(results: ResultFolder, model: Model, known: Known, observe: Observer) -> None:
    def finish(name: str, outcome: Outcome) -> tuple[dict[str, Any], dict[str, Any]]:
        return results.save(name, outcome), save_card(results, name, outcome) | observe(name, outcome)

    for row, card in segment_all(model, results.pending, finish, known=known):
        results.add(row, card)
    results.write_table()
