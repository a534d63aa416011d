"""Making a training run's output a complete model: a bundle with its weights and their ONNX export."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import nn

from cupdisc.core.atomic import atomic_path, atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from cupdisc.inference.migration import names_cupdisc
from cupdisc.inference.model_folder import SHIPPED, copy_bundle, shipped_kind
from cupdisc.inference.settings import Settings
from custom_networks.distributed import on_rank_zero
from custom_networks.handlers.checkpoints import LAST_CHECKPOINT
from custom_networks.weights import load_weights, save_weights

_TRAINED_WITH = ("crop_size", "crop_scale", "threshold", "locator_size", "network")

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
        # The run keeps its own disc model and calibration, though a later release may ship others.
        its = Settings.read(folder)
        if settings.updated({name: getattr(its, name) for name in _TRAINED_WITH}) != settings:
            raise CupdiscError(f"the run in {folder} has other settings; resume it with the same configs")
        return folder
    on_rank_zero(lambda: _start_afresh(source, folder, settings, name, without))
    return folder


def _start_afresh(source: Path, folder: Path, settings: Settings, name: str, without: Sequence[str]) -> None:
    if folder.exists() and (not folder.is_dir() or _holds_more_than_a_start(folder, name)):
        raise CupdiscError(f"{folder} is not empty; give another --output_dir, or go on with --resume True")
    outdated = names_cupdisc(source / "configs/inference.json")
    configs = (SHIPPED / shipped_kind(source) if outdated else source) / "configs"
    copy_bundle(source, folder, configs=configs, settings=settings, card=_CARD, without=[name, *without])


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


def replace_model(folder: Path, *, network: nn.Module, settings: Settings) -> None:
    on_rank_zero(lambda: save_weights(network, folder / "models" / "model.pt"))
    on_rank_zero(lambda: settings.write(folder))


def copy_gvae(weights: Path, folder: Path) -> None:
    on_rank_zero(lambda: atomic_write(folder / "models" / "gvae.pt", weights.read_bytes()))


def export_onnx(*, network: nn.Module, weights: PathLike, size: int) -> None:
    """Load `weights` into a network, and write its ONNX export for one crop of `size` beside them."""
    on_rank_zero(lambda: _export(network, Path(weights), size))


def _export(network: nn.Module, weights: Path, size: int) -> None:
    network = load_weights(network, weights).cpu().eval()
    with warnings.catch_warnings(), atomic_path(weights.with_suffix(".onnx")) as partial:
        warnings.simplefilter("ignore", DeprecationWarning)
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
