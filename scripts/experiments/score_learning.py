"""Measure what the shipped model learns from a few outlines, with the default settings.

Run it again after an interruption, and it goes on.
"""

import random
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cache
from itertools import product
from pathlib import Path

import click
import numpy as np

from cupdisc.evaluation.evaluate import evaluate_cases
from cupdisc.evaluation.summary import CUP_SIZES
from cupdisc.inference.model import Model, load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.io.cases import Case
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.tables import write_table
from cupdisc.study.segmenting import segment_to_folder
from cupdisc.study.subjects import SubjectOptions
from cupdisc.study.suggestions import suggest
from cupdisc.training.adaptation.destination import Destination
from cupdisc.training.adaptation.job import adapt
from cupdisc.training.adaptation.patients import with_patients
from cupdisc.training.adaptation.request import make_request
from scripts.experiments.clinics import HABITS, PAPILA_FOLDS, PAPILA_NAMES, Clinic, clinic_named
from scripts.experiments.records import DOCS, Record, has_record, markdown, read_records, write_record
from scripts.research_data import data_option

SCORES = [
    "cup_dice",
    "disc_dice",
    "vcdr_error",
    "vcdr_coverage",
    *(f"vcdr_bias_{size}" for size in CUP_SIZES),
]
COLUMNS = ["clinic", "choice", "count", "seed", "way", "photos", *SCORES]
COUNTS = (5, 10, 20, 50)


@dataclass(frozen=True)
class Trial:
    """`choice` is `suggested`, `random`, `smallest` or `largest`."""

    clinic: str
    choice: str = "none"
    count: int = 0
    seed: int = 0


PAPILA = [f"papila{fold}" for fold in range(PAPILA_FOLDS)]
_DRAWN = [("suggested", 10), ("random", 5), ("random", 10), ("smallest", 5), ("largest", 10), ("largest", 5)]
DRAWS = [
    Trial(PAPILA[at % PAPILA_FOLDS] if clinic == "papila" else clinic, choice, count)
    for clinic, (at, (choice, count)) in product([*HABITS, "drishti", "papila"], enumerate(_DRAWN))
]
TRIALS = [
    *(Trial(clinic) for clinic in [*PAPILA, "drishti", *HABITS]),
    *(Trial(clinic, "suggested", 10) for clinic in [*PAPILA, "drishti"]),
    *DRAWS,
    *(Trial("drishti", "suggested", count) for count in COUNTS),
    *(Trial("drishti", "random", count, seed) for count, seed in product(COUNTS[:-1], range(3))),
    *(Trial(clinic, "suggested", 10, seed) for seed, clinic in product((1, 2), [*PAPILA, "drishti"])),
]


@click.command(help=__doc__)
@data_option
@click.option("-o", "--output", default="runs/learning", show_default=True, type=click.Path(path_type=Path))
@click.option("--backwards", is_flag=True, help="Start at the other end, beside a run that does not.")
@click.option("--publish", is_flag=True, help="Write the scores to docs/ too.")
def main(data: Path, output: Path, backwards: bool, publish: bool) -> None:
    for trial in TRIALS[::-1] if backwards else TRIALS:
        if not has_record(folder := output / "-".join(map(str, asdict(trial).values()))):
            write_record(folder, asdict(trial) | run(trial, _clinic(data.resolve(), trial.clinic)))
    records = read_records(output)
    for folder in [output, DOCS] if publish else [output]:
        write_table(folder / "learning.csv", COLUMNS, records)
    click.echo(tables(records))


_clinic = cache(clinic_named)


def run(trial: Trial, clinic: Clinic) -> Record:
    with tempfile.TemporaryDirectory() as scratch:
        model, way = load_model(DEFAULT_MODEL), ""
        if trial.count:
            outlined = with_patients(choose(trial, clinic, Path(scratch, "results")))
            photos = {case.name: case.photo for case in clinic.pool}
            request = make_request(photos, outlined=outlined, seed=trial.seed)
            learned = adapt(request, Destination(Path(scratch, "model"), request), say=click.echo)
            model, way = Model(Path(scratch, "model")), learned.validation.best if learned.validation else ""
        estimates = evaluate_cases(model, clinic.scored).estimates
    counts = {size: estimates[f"vcdr_bias_{size}"].count for size in CUP_SIZES}
    return {
        "way": way,
        "photos": len(clinic.scored),
        **counts,
        **{name: estimates[name].mean for name in SCORES},
    }


def choose(trial: Trial, clinic: Clinic, folder: Path) -> list[Case]:
    if trial.choice == "random" or trial.count == len(clinic.pool):
        return random.Random(f"{trial}").sample(list(clinic.pool), trial.count)
    cases = {case.name: case for case in clinic.pool}
    names = NamePattern(PAPILA_NAMES) if trial.clinic in PAPILA else None
    photos = {name: case.photo for name, case in cases.items()}
    batch = segment_to_folder(load_model(DEFAULT_MODEL), photos, folder, subjects=SubjectOptions(names))
    if trial.choice == "suggested":
        rows = suggest(batch.results, trial.count)
    else:
        rows = sorted(batch.rows(), key=lambda row: row.values()["vcdr"], reverse=trial.choice == "largest")
    return [cases[row.source.file] for row in rows[: trial.count]]


def tables(records: Sequence[Record]) -> str:
    runs = {Trial(*(record[name] for name in COLUMNS[:4])): record for record in records}

    def spread(values: Iterable[float], sign: str = "") -> str:
        """The mean and, where they differ, the least and the most."""
        listed = list(values)
        mean, least, most = (f"{how(listed):{sign}.3f}" for how in (np.mean, np.min, np.max))
        return mean if least == most else f"{mean} ({least} to {most})"

    def pooled(clinics: Sequence[str], name: str, *trial: str | int) -> float:
        parts = [runs[Trial(clinic, *trial)] for clinic in clinics]  # type: ignore[arg-type]
        return float(np.average([part[name] for part in parts], weights=[part["photos"] for part in parts]))

    ten = [
        [
            f"{title}, {when}",
            *(spread(pooled(clinics, name, *each) for each in trials) for name in SCORES[:4]),
        ]
        for title, clinics in (("PAPILA", PAPILA), ("Drishti-GS", ["drishti"]))
        for when, trials in (("before", [()]), ("after", [("suggested", 10, seed) for seed in range(3)]))
    ]
    start, learned = (
        runs[Trial("drishti")],
        [runs[Trial("drishti", "suggested", 10, seed)] for seed in range(3)],
    )
    bias = [
        [
            f"{size}: {start[size]}",
            *(spread((run[f"vcdr_bias_{size}"] for run in each), "+") for each in both),
        ]
        for size, both in product(CUP_SIZES, [([start], learned)])
        if start[size]
    ]
    curve = []
    for choice in ("suggested", "random"):
        trials = [
            each for each in runs if each.clinic == "drishti" and (each.choice == choice or each.count == 50)
        ]
        cells = (
            spread(runs[each]["vcdr_error"] for each in trials if each.count == count) for count in COUNTS
        )
        curve.append([choice, f"{start['vcdr_error']:.3f}", *cells])
    draws = []
    for clinic in [*HABITS, "drishti", "papila"]:
        its = [each for each in DRAWS if each.clinic.startswith(clinic)]
        changes = [runs[each]["vcdr_error"] - runs[Trial(each.clinic)]["vcdr_error"] for each in its]
        kept = sum(runs[each]["way"] == "no change" for each in its)
        coverage = np.mean([runs[each]["vcdr_coverage"] for each in its])
        draws.append([clinic, f"{kept} of {len(its)}", spread(changes, "+"), f"{coverage:.0%}"])
    return "\n\n".join(
        [
            markdown(["Ten suggested", "Cup Dice", "Disc Dice", "vCDR error", "Coverage"], ten),
            markdown(["Drishti-GS: cups, and their number", "Bias before", "After"], bias),
            markdown(["vCDR error by outlines", "0", *map(str, COUNTS)], curve),
            markdown(["Clinic", "Left alone", "Change in vCDR error", "Coverage"], draws),
        ]
    )


if __name__ == "__main__":
    main()
