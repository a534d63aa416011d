"""Measure what `cupdisc adapt` gains on each target's test photos from its others, without their outlines.

Run it again after an interruption, and it goes on. It shares its source model with beal_table.py.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import click

from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import DEFAULT_MODEL, find_model
from cupdisc.io.tables import write_table
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.job import adapt
from cupdisc.training.adaptation.request import make_request
from scripts.experiments.beal_runs import Camera, Experiment, research_targets, tables_option
from scripts.experiments.beal_table import TARGETS
from scripts.experiments.records import DOCS, Record, markdown, read_records
from scripts.research_data import data_option

MOST_PHOTOS = 100
STARTS = {"zeiss": "Zeiss model", "shipped": "Shipped model"}
MODES = {"start": "as it is", "photos": "photos alone", "source": "`--source`"}
COLUMNS = ["method", "target", "seed", "photos", "failed", "cup_dice", "disc_dice", "vcdr_error", "vcdr_bias"]


@click.command(help=__doc__)
@data_option
@click.option("-o", "--output", default="runs/adapt", show_default=True, type=click.Path(path_type=Path))
@tables_option
@click.option("--publish", is_flag=True, help="Write the scores to docs/ too.")
def main(data: Path, output: Path, tables: Path, publish: bool) -> None:
    experiment = Experiment(data.resolve(), output.resolve())
    zeiss = Experiment(experiment.data, tables.resolve()).on_source("baseline", 0)
    for target in research_targets(experiment.data):
        for name, start in {"zeiss": zeiss, "shipped": find_model(DEFAULT_MODEL)}.items():
            if not experiment.is_scored(f"{name}-start", target, 0):
                experiment.score(Model(start), f"{name}-start", target, 0)
            run(experiment, f"{name}-photos", target, start)
        run(experiment, "zeiss-source", target, zeiss)
    records = read_records(experiment.output / "scores")
    for folder in [experiment.output, DOCS] if publish else [experiment.output]:
        write_table(folder / "adapt.csv", COLUMNS, records)
    click.echo(table(records))


def run(experiment: Experiment, method: str, target: Camera, start: Path) -> None:
    folder = experiment.output / f"{method}-{target.name}-0"
    if not folder.exists():
        cases = target.cases("train", "val")
        chosen = random.Random(0).sample(cases, min(len(cases), MOST_PHOTOS))
        photos = {case.name: case.photo for case in cases if case in chosen}
        source = experiment.source.cases("train") if method.endswith("source") else []
        request = make_request(photos, model=start, source=source)
        click.echo(adapt(request, Destination(folder, request), say=click.echo))
    if not experiment.is_scored(method, target, 0):
        experiment.score(Model(folder), method, target, 0)


def table(records: Sequence[Record]) -> str:
    def cell(method: str, target: str, part: str) -> str:
        runs = (run for run in records if (run["method"], run["target"]) == (method, target))
        return "".join(f"{float(run[f'{part}_dice']):.3f}" for run in runs)

    columns = [(target, part) for target in ("drishti", "refuge-canon") for part in ("cup", "disc")]
    rows = [
        [f"{title}, {how}", *(cell(f"{start}-{mode}", *column) for column in columns)]
        for start, title in STARTS.items()
        for mode, how in MODES.items()
    ]
    header = ["", *(f"{TARGETS[target]} {part}" for target, part in columns)]
    return markdown(header, [row for row in rows if any(row[1:])])


if __name__ == "__main__":
    main()
