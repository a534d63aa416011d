"""Measure what `cupdisc adapt` gains on each target's test photos, from its train and val photos.

Run it again after an interruption, and it goes on. It shares its source model with beal_table.py.
"""

import random
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from beal_runs import Camera, Study, research_targets
from beal_table import TARGETS
from options import data_option, tables_option
from records import DOCS, Record, markdown, read_records

from cupdisc.adaptation.destination import Destination
from cupdisc.adaptation.job import adapt
from cupdisc.adaptation.request import LEAST_OUTLINED, Request
from cupdisc.model import DEFAULT_MODEL, Model, find_model
from cupdisc.tables import write_table

MOST_PHOTOS = 100
DRAWS = {"drishti": 4, "refuge-canon": 1}
STARTS = {"zeiss": "Zeiss model", "shipped": "Shipped model"}
MODES = {"start": "as it is", "photos": "photos alone", "source": "`--source`", "five": "five outlines"}
COLUMNS = ["method", "target", "seed", "photos", "failed", "cup_dice", "disc_dice", "vcdr_error", "vcdr_bias"]


@click.command(help=__doc__)
@data_option
@click.option("-o", "--output", default="runs/adapt", show_default=True, type=click.Path(path_type=Path))
@tables_option
@click.option("--publish", is_flag=True, help="Write the scores to docs/ too.")
def main(data: Path, output: Path, tables: Path, publish: bool) -> None:
    study = Study(data.resolve(), output.resolve())
    zeiss = Study(study.data, tables.resolve()).on_source("baseline", 0)
    for target in research_targets(study.data):
        for name, start in {"zeiss": zeiss, "shipped": find_model(DEFAULT_MODEL)}.items():
            if not study.is_scored(f"{name}-start", target, 0):
                study.score(Model(start), f"{name}-start", target, 0)
            run(study, f"{name}-photos", target, start)
        run(study, "zeiss-source", target, zeiss)
        for seed in range(DRAWS[target.name]):
            # The first stage does not depend on the outlines, so the draws share it.
            run(study, "zeiss-five", target, run(study, "zeiss-photos", target, zeiss), seed)
    records = read_records(study.output / "scores")
    for folder in [study.output, DOCS] if publish else [study.output]:
        with write_table(folder / "adapt.csv", COLUMNS) as add_row:
            for record in records:
                add_row(record)
    click.echo(table(records))


def run(study: Study, method: str, target: Camera, start: Path, seed: int = 0) -> Path:
    folder = study.output / f"{method}-{target.name}-{seed}"
    if not folder.exists():
        cases = target.cases("train", "val")
        chosen = random.Random(0).sample(cases, min(len(cases), MOST_PHOTOS))
        photos = {case.name: case.photo for case in cases if case in chosen}
        five = [[case] for case in random.Random(seed).sample(cases, LEAST_OUTLINED)]
        request = {
            "photos": Request(start, photos),
            "source": Request(start, photos, source=study.source.cases("train")),
            "five": Request(start, photos, patients=five, steps=0, seed=seed),
        }[method.partition("-")[2]]
        adapt(request, Destination(folder, request, overwrite=False), say=click.echo)
    if not study.is_scored(method, target, seed):
        study.score(Model(folder), method, target, seed)
    return folder


def table(records: Sequence[Record]) -> str:
    """Mean Dice; with several draws, also the least and the most."""

    def cell(method: str, target: str, part: str) -> str:
        runs = (run for run in records if (run["method"], run["target"]) == (method, target))
        values = [float(run[f"{part}_dice"]) for run in runs]
        spread = f" ({min(values):.3f} to {max(values):.3f})" if len(values) > 1 else ""
        return f"{np.mean(values):.3f}{spread}" if values else ""

    columns = [(target, part) for target in DRAWS for part in ("cup", "disc")]
    rows = [
        [f"{title}, {how}", *(cell(f"{start}-{mode}", *column) for column in columns)]
        for start, title in STARTS.items()
        for mode, how in MODES.items()
    ]
    header = ["", *(f"{TARGETS[target]} {part}" for target, part in columns)]
    return markdown(header, [row for row in rows if any(row[1:])])


if __name__ == "__main__":
    main()
