"""The BEAL paper's Figure 3: outlines, boundaries and entropy before and after adapting."""

import math
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from cupdisc.analysis.drawing import draw_outlines
from cupdisc.core.outlines import Outlines
from cupdisc.inference.model import Model
from cupdisc.io.cases import Case
from cupdisc.io.labels import read_label
from custom_networks.losses import entropy_map
from custom_networks.networks import BealNet
from custom_networks.transforms.tensors import batch_of
from custom_networks.weights import load_weights

_SHOWN = 5


def draw_maps(models: Mapping[str, Path], cases: Sequence[Case], file: Path) -> None:
    """A row for each of a few random photos: the truth, and then four pictures for each titled model."""
    chosen = random.Random(0).sample(cases, min(_SHOWN, len(cases)))
    columns = 1 + 4 * len(models)
    figure = Figure(figsize=(1.7 * columns, 1.7 * len(chosen) + 0.4), layout="constrained")
    axes = figure.subplots(len(chosen), columns, squeeze=False)
    for index, (title, folder) in enumerate(models.items()):
        model = Model(folder)
        network = BealNet(**model.settings.network).eval().requires_grad_(False)
        load_weights(network, folder / "models/model.pt")
        for row, case in zip(axes, chosen, strict=True):
            result, size = model.segment(case.photo), model.settings.crop_size
            truth = Outlines.of_mask(read_label(case.labels, None))
            row[0].imshow(draw_outlines(result.crop, result.window, truth, size))
            masks, boundary = (
                each[0].sigmoid() for each in network.masks_and_boundary(batch_of([result.crop]))
            )
            outlines, *heat_maps = row[1 + 4 * index : 5 + 4 * index]
            outlines.imshow(result.picture(size))
            # -p log p peaks at 1/e
            for axis, values in zip(heat_maps, [*boundary, *entropy_map(masks) * math.e], strict=True):
                axis.imshow(values.numpy(), cmap="inferno", vmin=0, vmax=1)
        for offset, name in enumerate(["outlines", "boundary", "disc entropy", "cup entropy"]):
            axes[0, 1 + 4 * index + offset].set_title(f"{title}\n{name}", fontsize=10)
    axes[0, 0].set_title("Truth", fontsize=10)
    for axis in axes.flat:
        axis.set_axis_off()
    figure.savefig(file, dpi=100)
