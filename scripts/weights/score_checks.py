"""Print the figures of the checks in docs/results.md, from test photos."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from cupdisc.evaluation.scores import label_for, score
from cupdisc.inference.batch import segment_all
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL, shipped_names
from cupdisc.inference.segmentation import Segmentation
from cupdisc.io.cases import Case
from scripts.experiments.records import markdown
from scripts.research_data import cases_in, data_option, eye_in_name, of_good_photos

SETS = ("drishti/test", "refuge-canon", "palm", "idrid", "acrima", "mexico", "hygd")


@click.command(help=__doc__)
@data_option
def main(data: Path) -> None:
    shipped = load_model(DEFAULT_MODEL)
    tests = {name: cases_in(data, name, "test") for name in SETS}
    rows = [[name, *statuses(shipped, cases)] for name, cases in tests.items()]
    click.echo(markdown(["Test photos", "`ok`", "`review`", "`failed`"], rows))

    sides = of_good_photos(
        shipped, tests["mexico"], lambda case, result: (result.measurements.eye, eye_in_name(case.name))
    )
    given = [eye == named for eye, named in sides if eye]
    click.echo(f"Side given for {len(given)} of {len(sides)} good photos, and as named in {sum(given)}")

    pairs = [
        (f"{model}, on {name}", load_model(model), tests[name])
        for model in shipped_names()
        for name in SETS[:2]
    ]
    pairs.append((f"{DEFAULT_MODEL}, on papila", shipped, cases_in(data, "papila", "val")))
    rows = [[name, *coverage(model, cases)] for name, model, cases in pairs]
    click.echo(markdown(["", "`ok` photos", "Coverage", "Median margin"], rows))


def statuses(model: Model, cases: Sequence[Case]) -> list[str]:
    photos = {case.name: case.photo for case in cases}
    counts = Counter(segment_all(model, photos, lambda name, outcome: outcome.status))
    return [f"{counts['ok']} ({counts['ok'] / len(cases):.1%})", str(counts["review"]), str(counts["failed"])]


def coverage(model: Model, cases: Sequence[Case]) -> list[str]:
    def covered_and_margin(case: Case, result: Segmentation) -> tuple[float, float]:
        return score(result, label_for(result, case.labels)).vcdr_coverage, result.vcdr_margin

    covered, margins = np.transpose(of_good_photos(model, cases, covered_and_margin))
    return [str(len(covered)), f"{covered.mean():.0%}", f"{np.median(margins):.2f}"]


if __name__ == "__main__":
    main()
