"""The parts of a model folder that surround its network, as the configs name them."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from cupdisc.core.paths import PathLike
from cupdisc.inference.locator import Locator
from cupdisc.inference.pipeline import DiscModel
from cupdisc.inference.settings import Settings


def read_settings(
    *, bundle_root: PathLike, changes: Sequence[Mapping[str, Any]] = (), offsets: bool = True
) -> Settings:
    """A model's settings.

    Args:
        changes: merged in one after the other, so the last counts most.
        offsets: keep the outline offsets, which hold only for the weights that they were fitted to.
    """
    settings = Settings.read(str(bundle_root))
    return reduce(Settings.updated, changes, settings if offsets else settings.without_offsets())


def load_locator(*, bundle_root: PathLike) -> Locator:
    return Locator.of_bundle(str(bundle_root))


def load_disc_model(*, bundle_root: PathLike) -> DiscModel | None:
    return DiscModel.of_bundle(str(bundle_root))
