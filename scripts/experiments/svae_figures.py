"""Pictures of the few-label runs, and a probe of what the GVAE's code holds."""

import random
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from matplotlib.figure import Figure

from cupdisc.analysis.drawing import outlines_on_crop
from cupdisc.core.outlines import Outlines
from cupdisc.inference.model import Model
from cupdisc.inference.settings import Settings
from cupdisc.io.labels import read_label
from custom_networks.networks import Vae, cup_network
from custom_networks.transforms.sample import Sample
from custom_networks.transforms.tensors import batch_of
from scripts.experiments.records import Record
from scripts.experiments.svae_runs import BUNDLE, labelled_crops, runs_of

_SHOWN = 8
_RIDGE = 0.1  # times the number of photos


def plot_dice(records: Sequence[Record], titles: Mapping[str, str], file: Path) -> None:
    figure = Figure(figsize=(7.6, 4.2), layout="constrained")
    axis = figure.subplots()
    counts = sorted({run["labels"] for run in records})
    for (method, title), marker in zip(reversed(list(titles.items())), "osD^vx", strict=True):
        dice = {count: [run["cup_dice"] for run in runs_of(records, method, count)] for count in counts}
        dice = {count: values for count, values in dice.items() if values}
        [line] = axis.plot(list(dice), [np.mean(each) for each in dice.values()], marker=marker, label=title)
        for count, values in dice.items():
            axis.plot([count] * len(values), values, "_", color=line.get_color())
    axis.set_xscale("log")
    axis.set_xticks(counts, map(str, counts))
    axis.minorticks_off()
    axis.set(xlabel="Labelled photos, validation included", ylabel="Cup Dice on the test photos")
    axis.grid(alpha=0.3)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(file, dpi=100)


def draw_reconstructions(gvae_folder: Path, samples: Sequence[Sample], file: Path) -> None:
    """The paper's Figure 2: crops above, and the GVAE's reconstructions below."""
    crops, _ = labelled_crops(Model(BUNDLE), random.Random(0).sample(samples, _SHOWN))
    with torch.no_grad():
        rebuilt = _load_gvae(gvae_folder)(batch_of(crops)).sigmoid().permute(0, 2, 3, 1).numpy()
    figure = Figure(figsize=(1.6 * _SHOWN, 3.3), layout="constrained")
    for axis, picture in zip(figure.subplots(2, _SHOWN).flat, [*crops, *rebuilt], strict=True):
        axis.imshow(picture)
        axis.set_axis_off()
    figure.savefig(file, dpi=100)


def draw_cups(model_folder: Path, samples: Sequence[Sample], file: Path) -> None:
    """The paper's Figure 3: the true cup in red, and the model's in green."""
    model = Model(model_folder)
    figure = Figure(figsize=(1.6 * _SHOWN, 6.5), layout="constrained")
    chosen = random.Random(0).sample(samples, _SHOWN)
    for axis, sample in zip(figure.subplots(2, _SHOWN // 2).flat, chosen, strict=True):
        result = model.segment(sample["image"])
        axis.imshow(result.crop)
        truth = Outlines.of_mask(read_label(sample["truth"], None))
        for outlines, colour in ((truth, "red"), (result.outlines, "lime")):
            _, cup = outlines_on_crop(outlines, result.window, len(result.crop))
            axis.fill(*cup.T, fill=False, color=colour)
        axis.set_axis_off()
    figure.savefig(file, dpi=100)


def probe(gvae_folder: Path, fitted: Sequence[Sample], scored: Sequence[Sample]) -> str:
    """How much of the code's variance colour and cup size explain, by ridge regression on other photos."""
    gvae, model = _load_gvae(gvae_folder), Model(BUNDLE)

    def describe(samples: Sequence[Sample]) -> dict[str, np.ndarray]:
        crops, cups = labelled_crops(model, samples)
        with torch.no_grad():
            codes = torch.cat([gvae.encode(batch).mean for batch in batch_of(crops).split(32)]).numpy()
        return {
            "code": codes,
            "mean colour": crops.mean(axis=(1, 2)),
            "cup area": cups.mean(axis=(1, 2))[:, None],
        }

    known, unseen = describe(fitted), describe(scored)

    def explained(target: str, by: str) -> float:
        x, new_x = ((each[by] - known[by].mean(axis=0)) / known[by].std() for each in (known, unseen))
        y, new_y = (each[target] - known[target].mean(axis=0) for each in (known, unseen))
        weights = np.linalg.solve(x.T @ x + _RIDGE * len(x) * np.eye(x.shape[1]), x.T @ y)
        return 1 - np.square(new_y - new_x @ weights).sum() / np.square(new_y).sum()

    return "\n".join(
        f"The GVAE's code explains {explained(name, 'code'):.0%} of the variance of {name}, "
        f"which explains {explained('code', name):.0%} of the code's."
        for name in ("mean colour", "cup area")
    )


def _load_gvae(folder: Path) -> Vae:
    settings = Settings.read(folder)
    gvae = cup_network(settings=settings, out_channels=3)
    assert isinstance(gvae, Vae)
    gvae.load_state_dict(torch.load(folder / "models/gvae.pt", weights_only=True))
    return gvae.eval()
