"""A model's settings: the one file that both its bundle and the command line read."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

from cupdisc.errors import CupdiscError
from cupdisc.files import PathLike

FORMAT_VERSION = 1
SETTINGS_FILE = Path("configs", "settings.json")


@dataclass(frozen=True)
class Settings:
    """
    Attributes:
        crop_size: side of the network's input, in pixels.
        crop_scale: side of the crop, in disc diameters.
        threshold: probability above which a pixel is disc, or cup.
        locator_size: side of the locator's input, in pixels.
        locator_threshold: confidence below which the locator has found no disc.
        network: keyword arguments of the bundle's network.
        disc_model: for a network that outlines only the cup, the settings of `models/disc.onnx`
            that take the place of those above.
        disc_offset, cup_offset: how far each outline is moved outward, in disc diameters, for a network
            that outlines both.
    """

    crop_size: int
    crop_scale: float
    threshold: float
    locator_size: int
    locator_threshold: float
    network: dict[str, Any]
    disc_model: dict[str, Any] | None = None
    disc_offset: float = 0.0
    cup_offset: float = 0.0

    @classmethod
    def read(cls, bundle_root: PathLike) -> Self:
        file = Path(bundle_root) / SETTINGS_FILE
        if not file.is_file():
            raise CupdiscError(f"{bundle_root} is not a model folder: it has no {SETTINGS_FILE}")
        try:
            values = dict(json.loads(file.read_bytes()))
            version = values.pop("format_version", None)
            if version != FORMAT_VERSION:
                raise CupdiscError(
                    f"{file} has format version {version}; this cupdisc reads {FORMAT_VERSION}"
                )
            return cls(**values)
        except (TypeError, ValueError) as error:
            raise CupdiscError(f"{file} is not valid: {error}") from None

    def write(self, bundle_root: PathLike) -> None:
        values = {"format_version": FORMAT_VERSION, **asdict(self)}
        (Path(bundle_root) / SETTINGS_FILE).write_text(json.dumps(values, indent=4) + "\n", encoding="utf-8")

    def updated(self, changes: dict[str, Any]) -> Self:
        return replace(self, **changes)

    def without_offsets(self) -> Self:
        """The settings for new weights. Offsets hold only for those that they were fitted to."""
        return replace(self, disc_offset=0.0, cup_offset=0.0)

    def at_full_scale(self) -> Self:
        """Without the network's `scale`, which only a student of trained weights has."""
        return replace(self, network={name: value for name, value in self.network.items() if name != "scale"})
