"""Scoring a model on labelled photos."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cupdisc.core.acquisition import UNSTATED
from cupdisc.core.outlines import Outlines
from cupdisc.evaluation.roc import Roc
from cupdisc.evaluation.scores import label_for, score
from cupdisc.evaluation.summary import Evaluation
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.cases import Case, check_cases
from cupdisc.study.report import json_value, svg_outlines, write_report
from cupdisc.study.results import ResultFolder
from cupdisc.study.segmenting import fill_folder

_TEMPLATE = Path(__file__).parent / "templates" / "evaluation.html"


def evaluate_cases(
    model: Model,
    cases: Sequence[Case],
    output: Path | None = None,
    diagnoses: Mapping[str, bool] | None = None,
) -> Evaluation:
    """Score a model from whole photos, against the cases' masks if they have any, and against `diagnoses`.

    With `output`, also write the results, the scores and their report there.
    """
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
            key: json_value(getattr(its, key)) for key in ("disc_dice", "cup_dice", "vcdr_error", "true_vcdr")
        }
        return numbers | ({"truth": svg_outlines(found, Outlines.of_mask(label))} if found and output else {})

    def evaluation() -> Evaluation:
        roc = Roc.of({name: vcdr.get(name, 0) for name in photos}, diagnoses) if diagnoses else None
        return Evaluation({name: scores[name] for name in labels}, roc, failed=len(photos) - len(vcdr))

    if not output:
        list(segment_all(model, photos, observe))
        return evaluation()

    from cupdisc.evaluation.plots import evaluation_plots

    results = ResultFolder(output, photos)
    with results.writing():
        fill_folder(results, model, UNSTATED, observe)
        result = evaluation()
        result.write(output)
        write_report(results, _TEMPLATE, evaluation=result, plots=evaluation_plots(result))
    return result
