"""What the commands do, apart from parsing and printing."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cupdisc.batch import segment_all
from cupdisc.cases import Case
from cupdisc.model import Model
from cupdisc.report import Card, save_card, write_report
from cupdisc.results import ResultFolder
from cupdisc.segmentation import Outcome
from cupdisc.tables import Row

if TYPE_CHECKING:
    from cupdisc.evaluation import Evaluation


def segment_to_folder(
    model: Model,
    photos: Mapping[str, Path],
    output: Path,
    *,
    observe: Callable[[str, Outcome], None] = lambda name, outcome: None,
) -> list[Row]:
    """Write the masks, the table and the report, and return the table's rows."""
    results = ResultFolder(output, photos)

    def finish(name: str, outcome: Outcome) -> Card:
        observe(name, outcome)
        return save_card(results, name, outcome)

    cards = []
    with results.table() as add_row:
        for card in segment_all(model, photos, finish):
            add_row(card.row)
            cards.append(card)
    write_report(results, cards)
    return [card.row for card in cards]


def evaluate_cases(model: Model, cases: Sequence[Case], output: Path | None = None) -> "Evaluation":
    """Score a model from whole photos. With `output`, also write the results and the scores there."""
    # SciPy takes longer to import than a photo takes to segment.
    from cupdisc.evaluation import Evaluation
    from cupdisc.scores import score_files

    photos = {case.name: case.photo for case in cases}
    labels = {case.name: case.labels for case in cases}
    scores = {}

    def observe(name: str, outcome: Outcome) -> None:
        scores[name] = score_files(outcome, labels[name])

    if output:
        segment_to_folder(model, photos, output, observe=observe)
    else:
        list(segment_all(model, photos, observe))
    evaluation = Evaluation({name: scores[name] for name in photos})
    if output:
        evaluation.write(output)
    return evaluation
