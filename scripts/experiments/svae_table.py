"""Make the SVAE paper's Table 1 and Figures 2 and 3 on public data, with the recommended recipe beside them.

Run it again after an interruption, and it goes on from the last epoch. The figures show research photos,
so they stay in the output folder.
"""

from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
import torch

from cupdisc.io.tables import write_table
from scripts.experiments import svae_figures
from scripts.experiments.records import DOCS, Record, markdown
from scripts.experiments.svae_runs import RECOMMENDED, WITH_CUPS, Experiment, Recipe, runs_of
from scripts.research_data import data_option

SEEDS = {50: (0, 1, 2), 100: (0,), 200: (0,), 400: (0,)}
FEWEST = min(SEEDS)
TITLES = {
    "mean-cup": "Constant mean cup",
    "unet": "U-Net",
    "svae-plain": "SVAE-Plain",
    "svae": "SVAE",
    "svae-latent-10": "SVAE, latent term ×10",  # noqa: RUF001
    "recommended-labels-only": "`train.json`, labels alone",
    "recommended": "`train.json`",
}
ONLY_AT_FEWEST = {"svae-latent-10"}
COMPARED = [
    ("svae", "unet"),
    ("svae", "svae-plain"),
    ("svae-latent-10", "svae-plain"),
    ("recommended", "svae"),
    ("recommended", "recommended-labels-only"),
]


def recipes(schedule: str) -> dict[str, Recipe]:
    paper = ["paper", "short"] if schedule == "short" else ["paper"]
    return {
        "mean-cup": Recipe(None),
        "unet": Recipe([*paper, "unet"]),
        "svae-plain": Recipe([*paper, "plain"]),
        "svae": Recipe(paper, gvae="paper"),
        "svae-latent-10": Recipe(paper, gvae="paper", overrides={"latent_weight": 10}),
        "recommended-labels-only": Recipe(["plain"]),
        "recommended": RECOMMENDED,
    }


@click.command(help=__doc__)
@data_option
@click.option("-o", "--output", default="runs/svae_table", show_default=True, type=click.Path(path_type=Path))
@click.option(
    "--schedule",
    type=click.Choice(["short", "paper"]),
    default=lambda: "paper" if torch.cuda.is_available() else "short",
    help="For the paper's methods. Each has its own subfolder.  [default: paper on a GPU, else short]",
)
@click.option(
    "--method",
    "methods",
    multiple=True,
    type=click.Choice(list(TITLES)),
    help="Train only these.  [default: all]",
)
@click.option("--publish", is_flag=True, help="As each run ends, write the scores and the plot to docs/ too.")
def main(data: Path, output: Path, schedule: str, methods: Sequence[str], publish: bool) -> None:
    experiment = Experiment(data, output / schedule)
    test = experiment.samples(["refuge-canon"], "test")
    for labels, seeds in SEEDS.items():
        for seed in seeds:
            for method in methods or TITLES:
                if labels == FEWEST or method not in ONLY_AT_FEWEST:
                    experiment.run(method, recipes(schedule)[method], labels=labels, seed=seed, scored=test)
                    for folder in [experiment.output, DOCS] if publish else [experiment.output]:
                        write_scores(experiment.records(), folder)
    report = "\n\n".join([table(experiment.records()), margins(experiment.records())])
    if "svae" in (methods or TITLES):
        gvae = experiment.gvae_folder("paper")
        svae_figures.draw_reconstructions(gvae, test, experiment.output / "figure2.png")
        svae_figures.draw_cups(
            experiment.folder("svae", max(SEEDS), 0), test, experiment.output / "figure3.png"
        )
        report += "\n\n" + svae_figures.probe(
            gvae, *(experiment.samples(WITH_CUPS, each) for each in ("train", "val"))
        )
    (experiment.output / "table1.md").write_text(report + "\n", encoding="utf-8")
    click.echo(f"{report}\n\nThe table and the figures are in {experiment.output}")


def write_scores(records: Sequence[Record], folder: Path) -> None:
    rows = sorted(records, key=lambda run: (list(TITLES).index(run["method"]), run["labels"]))
    write_table(folder / "few_labels.csv", list(records[0]), rows)
    plotted = {
        method: title.replace("`", "") for method, title in TITLES.items() if method not in ONLY_AT_FEWEST
    }
    svae_figures.plot_dice(records, plotted, folder / "few_labels.png")


def table(records: Sequence[Record]) -> str:
    """Mean cup Dice and its standard deviation over photos, each as a mean over seeds."""

    def cell(method: str, labels: int) -> str:
        runs = runs_of(records, method, labels)
        scores = np.array([(run["cup_dice"], run["cup_dice_sd"]) for run in runs], float)
        return "{:.3f} ± {:.3f}".format(*scores.mean(axis=0)) if runs else ""

    rows = [[title, *(cell(method, labels) for labels in SEEDS)] for method, title in TITLES.items()]
    return markdown(["Labels", *map(str, SEEDS)], rows)


def margins(records: Sequence[Record]) -> str:
    """Differences in cup Dice with the fewest labels, between runs that share a seed and so their labels."""

    def gains(pair: tuple[str, str], score: str) -> list[float]:
        first, second = (
            {run["seed"]: float(run[score]) for run in runs_of(records, each, FEWEST)} for each in pair
        )
        return [first[seed] - second[seed] for seed in first if seed in second]

    rows = []
    for pair in COMPARED:
        if kept := gains(pair, "cup_dice"):
            each_seed = ", ".join(f"{gain:+.3f}" for gain in kept)
            last = np.mean(gains(pair, "last_step_cup_dice"))
            rows.append(
                [
                    " minus ".join(TITLES[method] for method in pair),
                    f"{np.mean(kept):+.3f}",
                    each_seed,
                    f"{last:+.3f}",
                ]
            )
    return markdown([f"With {FEWEST} labels", "Mean", "Each seed", "Mean at the last step"], rows)


if __name__ == "__main__":
    main()
