"""Make the BEAL paper's Tables 2 and 3 and its Figure 3, with no target label for anything but the scores.

Run it again after an interruption, and it goes on from the last epoch. The figures show research photos,
so they stay in the output folder.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.model import Model
from cupdisc.io.tables import write_table
from scripts.experiments import rim_one
from scripts.experiments.authors_outlines import THRESHOLDS, AuthorsModel
from scripts.experiments.beal_figure import draw_maps
from scripts.experiments.beal_runs import Camera, Experiment, discriminator_losses, research_targets
from scripts.experiments.records import DOCS, Record, markdown, read_records
from scripts.research_data import data_option

TITLES = {
    "no_boundary": "No boundary branch",
    "baseline": "Baseline",
    "lambda_0": "λ = 0: the target's batch statistics alone",
    "bal": "Baseline + BAL",
    "eal": "Baseline + EAL",
    "beal": "BEAL",
    "beal_authors": "BEAL with the authors' post-processing †",
    "supervised": "Supervised bound",
}
SEEDS = {
    method: (0, 1, 2) if method in ("baseline", "lambda_0", "beal", "beal_authors") else (0,)
    for method in TITLES
}
TARGETS = {"drishti": "Drishti-GS", "refuge-canon": "REFUGE Canon", "rim-one": "RIM-ONE r3"}
COLUMNS = [
    *("method", "target", "seed", "photos", "failed", "cup_dice", "disc_dice", "vcdr_error", "vcdr_bias"),
    *("boundary_discriminator", "entropy_discriminator"),
]

# From the paper's Tables 2 and 3: cup and disc Dice on Drishti-GS, and then on RIM-ONE r3.
QUOTED = {
    "No boundary branch": (0.836, 0.944, 0.744, 0.779),
    "Baseline": (0.841, 0.951, 0.779, 0.885),
    "Baseline + BAL": (0.847, 0.958, 0.781, 0.893),
    "Baseline + EAL": (0.851, 0.960, 0.800, 0.898),
    "BEAL": (0.862, 0.961, 0.810, 0.898),
    "Supervised bound": (0.901, 0.974, 0.856, 0.968),
    "TD-GAN (Zhang et al.)": (0.747, 0.924, 0.728, 0.853),
    "Hoffman et al.": (0.851, 0.959, 0.755, 0.852),
    "Javanmardi et al.": (0.849, 0.961, 0.779, 0.853),
    "OSAL-pixel (Wang et al.)": (0.851, 0.962, 0.778, 0.854),
    "pOSAL (Wang et al.)": (0.858, 0.965, 0.787, 0.865),
}


@click.command(help=__doc__)
@data_option
@click.option(
    "-o", "--output", default="runs/beal_tables", show_default=True, type=click.Path(path_type=Path)
)
@click.option(
    "--rim-one",
    "rim_one_folder",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="RIM-ONE r3 in its own layout, as a further target.",
)
@click.option("--paper", is_flag=True, help="Use paper.json, which needs a GPU, in a subfolder of its own.")
@click.option("--short", is_flag=True, help="The same with short.json, which a CPU can run.")
@click.option("--publish", is_flag=True, help="As each run ends, write the scores to docs/ too.")
def main(
    data: Path, output: Path, rim_one_folder: Path | None, paper: bool, short: bool, publish: bool
) -> None:
    data, output = data.resolve(), output.resolve()
    overlays = ["paper", "short"] if short else ["paper"] if paper else []
    experiment = Experiment(data, output.joinpath(*overlays[-1:]), overlays, locators=output)
    targets = research_targets(data)
    try:
        if rim_one_folder:
            rim_one.prepare(rim_one_folder, folder := output / "rim-one")
            targets.append(Camera("rim-one", folder, folder, folder / "splits.csv"))
        click.echo(
            make_tables(experiment, targets, [experiment.output, DOCS] if publish else [experiment.output])
        )
    except CupdiscError as error:
        raise click.ClickException(str(error)) from None
    click.echo(f"\nThe tables and the figures are in {experiment.output}")


def make_tables(experiment: Experiment, targets: Sequence[Camera], score_folders: Sequence[Path]) -> str:
    for seed in sorted({seed for seeds in SEEDS.values() for seed in seeds}):
        for method in (method for method in TITLES if seed in SEEDS[method]):
            for target in targets:
                run(experiment, method, target, seed)
                for folder in score_folders:
                    write_scores(read_records(experiment.output / "scores"), folder / "beal_tables.csv")
    for target in targets:
        models = {
            "Baseline": experiment.on_source("baseline", 0),
            "BEAL": experiment.adapted("beal", target, 0),
        }
        draw_maps(models, target.cases("test"), experiment.output / f"figure3-{target.name}.png")
    records = read_records(experiment.output / "scores")
    report = "\n\n".join([table(records), gains(records), quoted()])
    (experiment.output / "tables.md").write_text(report + "\n", encoding="utf-8")
    return report


def run(experiment: Experiment, method: str, target: Camera, seed: int) -> None:
    if experiment.is_scored(method, target, seed):
        return
    if method == "beal_authors":
        if target.name in THRESHOLDS:
            model = AuthorsModel(experiment.adapted("beal", target, seed), THRESHOLDS[target.name])
            experiment.score(model, method, target, seed)
        return
    if method in ("baseline", "no_boundary"):
        folder = experiment.on_source(method, seed)
    elif method == "supervised":
        folder = experiment.supervised(target, seed)
    else:
        folder = experiment.adapted(method, target, seed)
    experiment.score(Model(folder), method, target, seed, **discriminator_losses(folder))


def write_scores(records: Sequence[Record], file: Path) -> None:
    write_table(file, COLUMNS, sorted(records, key=lambda run: list(TITLES).index(run["method"])))


def table(records: Sequence[Record]) -> str:
    """Mean Dice; with several seeds, their mean and standard deviation."""

    def cell(method: str, target: str, score: str) -> str:
        values = list(_by_seed(records, method, target, score).values())
        spread = f" ± {np.std(values, ddof=1):.3f}" if len(values) > 1 else ""
        return f"{np.mean(values):.3f}{spread}" if values else ""

    columns = _columns(records)
    rows = [
        [title, *(cell(method, *column) for column in columns.values())] for method, title in TITLES.items()
    ]
    return markdown(["", *columns], [row for row in rows if any(row[1:])])


def gains(records: Sequence[Record]) -> str:
    """BEAL minus the baseline of the same seed, beside the range of the baseline's seeds."""
    rows = []
    for title, column in _columns(records).items():
        beal, baseline = (_by_seed(records, method, *column) for method in ("beal", "baseline"))
        paired = [beal[seed] - baseline[seed] for seed in beal]
        each = ", ".join(f"{gain:+.3f}" for gain in paired)
        rows.append([title, f"{np.mean(paired):+.3f}", each, f"{np.ptp(list(baseline.values())):.3f}"])
    return markdown(["BEAL minus baseline", "Mean", "Each seed", "Range of the baseline's seeds"], rows)


def quoted() -> str:
    header = [f"{TARGETS[target]} {part}" for target in ("drishti", "rim-one") for part in ("cup", "disc")]
    rows = [[title, *(f"{value:.3f}" for value in values)] for title, values in QUOTED.items()]
    return markdown(["Quoted from the paper", *header], rows)


def _columns(records: Sequence[Record]) -> dict[str, tuple[str, str]]:
    return {
        f"{title} {part}": (target, f"{part}_dice")
        for target, title in TARGETS.items()
        if any(run["target"] == target for run in records)
        for part in ("cup", "disc")
    }


def _by_seed(records: Sequence[Record], method: str, target: str, score: str) -> dict[int, float]:
    runs = (run for run in records if (run["method"], run["target"]) == (method, target))
    return {int(run["seed"]): float(run[score]) for run in runs}


if __name__ == "__main__":
    main()
