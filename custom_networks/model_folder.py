"""Making a training run's output a complete model: a bundle with its weights and their ONNX export."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from cupdisc.bundle_files import copy_bundle
from cupdisc.errors import CupdiscError
from cupdisc.files import PathLike
from cupdisc.settings import Settings
from custom_networks.distributed import in_first_process
from custom_networks.handlers.checkpoints import LAST_CHECKPOINT, save_weights

_CARD = """# A model trained with cupdisc

`models/` holds what the run trained with this bundle's configs, and copies of the networks that it only used.
The figures of the bundle that the run started in do not hold for this model: measure it with
`cupdisc evaluate`.

This is research software and not a medical device. See `data_license.txt` for the terms of copied weights.
"""


def start_model_folder(
    *,
    bundle_root: PathLike,
    output_dir: PathLike,
    settings: Settings,
    name: str,
    resuming: bool,
    without: Sequence[str] = (),
) -> Path:
    """Copy a bundle to `output_dir`, without the network `name` that is about to be trained.

    The networks in `without` are left out as well.
    """
    source, folder = Path(bundle_root), Path(str(output_dir))
    if folder.resolve() == source.resolve():
        raise CupdiscError("--output_dir must not be the bundle itself, whose weights would be replaced")
    if resuming:
        if not has_checkpoint(folder):
            raise CupdiscError(f"there is no checkpoint in {folder} to resume from")
        # The run keeps its own copy of the disc model, though a later release may ship another.
        its = Settings.read(folder).without_offsets().updated({"disc_model": settings.disc_model})
        if its != settings.without_offsets():
            raise CupdiscError(f"the run in {folder} has other settings; resume it with the same configs")
        return folder
    in_first_process(lambda: _start_afresh(source, folder, settings, name, without))
    return folder


def _start_afresh(source: Path, folder: Path, settings: Settings, name: str, without: Sequence[str]) -> None:
    if folder.exists() and (not folder.is_dir() or _holds_more_than_a_start(folder, name)):
        raise CupdiscError(f"{folder} is not empty; give another --output_dir, or go on with --resume True")
    copy_bundle(
        source, folder, configs=source / "configs", settings=settings, card=_CARD, without=[name, *without]
    )


def has_checkpoint(folder: PathLike) -> bool:
    return any(Path(str(folder), LAST_CHECKPOINT.parent).glob("*.pt"))


def _holds_more_than_a_start(folder: Path, name: str) -> bool:
    """False for an empty folder, and for that of a run that stopped before it had saved anything."""
    card = folder / "docs" / "README.md"
    started = card.is_file() and card.read_bytes().splitlines() == _CARD.encode().splitlines()
    saved = (folder / "models" / f"{name}.pt").exists() or has_checkpoint(folder)
    return saved if started else any(folder.iterdir())


def find_gvae(folder: PathLike, settings: Settings) -> Path:
    """The weights of a model folder's GVAE, which must fit a run with these settings."""
    weights = Path(str(folder), "models", "gvae.pt")
    if not weights.is_file():
        raise CupdiscError(f"there is no trained GVAE in {folder}: {weights} does not exist")
    its = Settings.read(weights.parents[1])
    for name in ("crop_size", "crop_scale", "network"):
        if getattr(its, name) != getattr(settings, name):
            raise CupdiscError(
                f"the GVAE in {folder} has the {name} {getattr(its, name)}, but this run has "
                f"{getattr(settings, name)}; use the configs that it was trained with"
            )
    return weights


def with_weights(network: nn.Module, weights: PathLike) -> nn.Module:
    network.load_state_dict(torch.load(weights, map_location="cpu", weights_only=True))
    return network


def replace_model(folder: Path, *, network: nn.Module, settings: Settings) -> None:
    in_first_process(lambda: save_weights(network, folder / "models" / "model.pt"))
    in_first_process(lambda: settings.write(folder))


def copy_gvae(weights: Path, folder: Path) -> None:
    in_first_process(lambda: (folder / "models" / "gvae.pt").write_bytes(weights.read_bytes()))


def export_onnx(*, network: nn.Module, weights: PathLike, size: int) -> None:
    """Load `weights` into a network, and write its ONNX export for one crop of `size` beside them."""
    in_first_process(lambda: _export(network, Path(weights), size))


def _export(network: nn.Module, weights: Path, size: int) -> None:
    partial = weights.with_suffix(".partial")
    network = with_weights(network, weights).cpu().eval()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The tracing exporter, since the newer one takes ten times as long and records source paths.
        torch.onnx.export(
            network,
            (torch.rand(1, 3, size, size),),
            partial,
            input_names=["image"],
            output_names=["pred"],
            opset_version=18,
            dynamo=False,
        )
    partial.replace(weights.with_suffix(".onnx"))
