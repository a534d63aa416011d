"""Scoring a model on labelled photos."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from cupdisc.analysis.drawing import polygons
from cupdisc.core.atomic import atomic_write
from cupdisc.core.outlines import Outlines
from cupdisc.evaluation.roc import Roc
from cupdisc.evaluation.scores import Scores, label_for, score
from cupdisc.evaluation.summary import Evaluation
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model
from cupdisc.inference.segmentation import Outcome, Segmentation
from cupdisc.io.cases import Case, check_cases, refuse_to_replace_truth
from cupdisc.io.folders import EVALUATION
from cupdisc.io.tables import rounded
from cupdisc.study.batch import Batch
from cupdisc.study.results import explaining_a_full_disk
from cupdisc.study.segmenting import fill_batch

_ON_CARDS = ("disc_dice", "cup_dice", "vcdr_error", "true_vcdr")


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
    no_cup = {case.name for case in cases if case.no_cup}
    if output:
        refuse_to_replace_truth(output, (file for files in labels.values() for file in files))
    checked = check_cases([case for case in cases if case.labels], photos_too=False)
    patients = {case.name: case.patient or f"/{case.name}" for case in cases}
    scores, vcdr = {}, {}

    def observe(name: str, outcome: Outcome) -> dict[str, Any]:
        extras: dict[str, Any] = {"glaucoma": diagnoses[name]} if diagnoses and name in diagnoses else {}
        if isinstance(outcome, Segmentation):
            vcdr[name] = outcome.vcdr
        if name not in labels:
            return extras
        label = checked[name].unpacked() if name in checked else label_for(outcome, labels[name])
        scores[name] = score(outcome, label, no_cup=name in no_cup)
        return extras | card_scores(scores[name], label) if output else {}

    def evaluation() -> Evaluation:
        roc = Roc.of(vcdr, diagnoses, len(photos), patients) if diagnoses else None
        return Evaluation({name: scores[name] for name in labels}, roc, len(photos) - len(vcdr), patients)

    if not output:
        list(segment_all(model, photos, observe))
        return evaluation()

    batch = Batch(output, photos, model=model.name, model_folder=model.folder, run=None)
    with batch.finishing():
        fill_batch(batch, model, observe)
        result = evaluation()
        write_evaluation(result, batch)
    return result


def card_scores(scores: Scores, label: np.ndarray) -> dict[str, Any]:
    """What a photo's card in the report shows of its truth."""
    numbers = {name: rounded(getattr(scores, name)) for name in _ON_CARDS}
    lower = rounded(np.fmin(scores.disc_dice, scores.cup_dice))
    return numbers | {"lower_dice": lower, "truth": polygons(Outlines.of_mask(label))}


def write_evaluation(evaluation: Evaluation, batch: Batch) -> None:
    """The scores' files, and the summary at the head of the report."""
    from cupdisc.evaluation.plots import evaluation_plots  # Matplotlib is slow to import

    folder = batch.results.folder
    summary = {
        "text": str(evaluation),
        "plots": evaluation_plots(evaluation),
        "scored": bool(evaluation.scores),
    }
    with explaining_a_full_disk(folder):
        evaluation.write(folder)
        atomic_write(folder / EVALUATION, json.dumps(summary).encode())
