"""The shipped segmenter's recipe: a slow teacher outlines the unlabelled photos for a quick student."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from cupdisc.batch import segment_all
from cupdisc.cases import Splits
from cupdisc.files import find_photos
from cupdisc.gpu import CudaNetwork
from cupdisc.model import DEFAULT_MODEL, Model, find_model
from cupdisc.results import encode_mask
from cupdisc.segmentation import Outcome, Segmentation
from cupdisc.storage import write_whole
from cupdisc.workflows import config_value, train, trained_network
from custom_networks.transforms.tensors import batch_of

BUNDLE = find_model(DEFAULT_MODEL)
# Each set's share of the batches.
LABELLED = {"refuge-zeiss": 0.2, "refuge-canon": 0.14, "drishti/train": 0.11, "palm": 0.05}
MODEL_LABELLED = {"acrima": 0.2, "mexico": 0.3}
_FLIPS = ([], [2], [3], [2, 3])


class FlipAverage(nn.Module):
    """The mean logits of networks, over one crop and its three mirror images."""

    def __init__(self, networks: Sequence[nn.Module]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    @torch.no_grad()
    def forward(self, crop: torch.Tensor) -> torch.Tensor:
        flipped = torch.cat([crop.flip(axes) for axes in _FLIPS])
        logits = torch.stack([network(flipped) for network in self.networks]).mean(dim=0).split(1)
        return torch.stack([each.flip(axes) for each, axes in zip(logits, _FLIPS, strict=True)]).mean(dim=0)


def distil(start: Path, data: Path, output: Path, *, without: str = "") -> Path:
    """Train behind the locator of the bundle `start`, on all labelled sets but one, if it is named."""
    student, labels = output / "student", output / "model-labelled"
    sets = {data / name: share for name, share in LABELLED.items() if name != without}
    sets = {folder: share * sum(LABELLED.values()) / sum(sets.values()) for folder, share in sets.items()}

    def run(overlay: str, shares: dict[Path, float]) -> Path:
        options = {"dataset_dir": list(shares), "source_shares": list(shares.values()), "bundle_root": start}
        # The last step's weights are kept: 120 validation photos cannot tell the late epochs apart.
        options["val_interval"] = config_value(BUNDLE, ["train", overlay], "epochs")
        train(BUNDLE, ["train", overlay], output / overlay, splits=data / "splits.csv", **options)  # type: ignore[arg-type]
        return output / overlay

    if not labels.is_dir():
        label_photos(start, [run("teacher", sets)], data, labels)
    if not (student / "models/model.onnx").is_file():
        run("student", sets | {labels / name: share for name, share in MODEL_LABELLED.items()})
    return student


def label_photos(start: Path, teachers: Sequence[Path], data: Path, output: Path) -> None:
    """Write labelled folders of the `train` photos whose outlines pass every check."""
    model, network = Model(start), FlipAverage([trained_network(teacher) for teacher in teachers]).eval()
    if torch.cuda.is_available():
        model.network = CudaNetwork(network, model.settings.crop_size)
    else:
        model.network = lambda crop: network(batch_of([crop]))[0].numpy()
    partial = output.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    found = find_photos([data / name / "images" for name in MODEL_LABELLED])
    names = Splits(data / "splits.csv").choose(list(found), "train", photo_of=found.__getitem__)

    def keep(name: str, outcome: Outcome) -> None:
        if isinstance(outcome, Segmentation) and not outcome.reason:
            link = partial / found[name].relative_to(data)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(found[name].resolve())
            write_whole(link.parents[1] / "masks" / f"{link.stem}.png", [encode_mask(outcome)])

    list(segment_all(model, {name: found[name] for name in names}, keep))
    partial.rename(output)
