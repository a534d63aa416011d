"""A model's settings: the one file that both its bundle and the command line read."""

import difflib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

from cupdisc.analysis.calibration import CheckLimits, VcdrInterval
from cupdisc.analysis.cup_curve import CupCurve
from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike
from cupdisc.inference.migration import FORMAT_VERSION, migrated

SETTINGS_FILE = Path("configs", "settings.json")
_NO_CORRECTION = CupCurve()


@dataclass(frozen=True)
class Settings:
    """
    Attributes:
        crop_size: side of the network's input, in pixels.
        crop_scale: side of the crop, in disc diameters.
        threshold: probability above which a pixel is disc, or cup.
        locator_size: side of the locator's input, in pixels.
        locator_threshold: confidence below which the locator has found no disc.
        locator_candidate_threshold: probability from which a region earns a close-up.
        locator_certain_threshold: confidence from which a detection needs no rotated close-ups.
        network: keyword arguments of the bundle's network.
        disc_model: for a network that outlines only the cup, the settings of `models/disc.onnx`
            that take the place of those above.
        disc_offset, cup_offset: how far each outline is moved outward, in disc diameters, for a network
            that outlines both.
        cup_curve: corrects the cup after that.
    """

    crop_size: int
    crop_scale: float
    threshold: float
    locator_size: int
    locator_threshold: float
    locator_candidate_threshold: float
    locator_certain_threshold: float
    vcdr_interval: VcdrInterval
    checks: CheckLimits
    network: dict[str, Any]
    disc_model: dict[str, Any] | None = None
    disc_offset: float = 0.0
    cup_offset: float = 0.0
    cup_curve: CupCurve = _NO_CORRECTION

    @classmethod
    def read(cls, bundle_root: PathLike) -> "Settings":
        """The settings of a model folder of any released format. The folder is not changed."""
        file = Path(bundle_root) / SETTINGS_FILE
        if not file.is_file():
            raise CupdiscError(f"{bundle_root} is not a model folder: it has no {SETTINGS_FILE}")
        try:
            values = migrated(dict(json.loads(file.read_bytes())))
            version = values.pop("format_version", None)
            if version != FORMAT_VERSION:
                raise CupdiscError(
                    f"{file} has format version {version}; this cupdisc reads 1 to {FORMAT_VERSION}"
                )
            return cls._of(values)
        except (KeyError, TypeError, ValueError) as error:
            raise CupdiscError(f"{file} is not valid: {error}") from None

    @classmethod
    def _of(cls, values: dict[str, Any]) -> "Settings":
        blocks: dict[str, Any] = {
            "vcdr_interval": VcdrInterval(**values["vcdr_interval"]),
            "checks": CheckLimits(**values["checks"]),
            "cup_curve": CupCurve(**values.get("cup_curve", {})),
        }
        return cls(**values | blocks)

    def write(self, bundle_root: PathLike) -> None:
        values = {"format_version": FORMAT_VERSION, **asdict(self)}
        atomic_write(
            Path(bundle_root) / SETTINGS_FILE, json.dumps(values, indent=4).encode() + b"\n", durable=True
        )

    def updated(self, changes: Mapping[str, Any]) -> "Settings":
        """With other values. A nested block, such as `network`, keeps those that `changes` does not name."""
        names = [field.name for field in fields(self)]
        for name in changes.keys() - names:
            hint = "".join(
                f"; did you mean {guess}?" for guess in difflib.get_close_matches(name, names, n=1)
            )
            raise CupdiscError(f"{name} is not one of a model's settings{hint}")
        try:
            return self._of(_merged(asdict(self), changes))
        except (TypeError, ValueError) as error:
            raise CupdiscError(f"these changes to a model's settings are not valid: {error}") from None

    def of_disc_model(self) -> "Settings":
        return replace(self, disc_model=None, cup_curve=_NO_CORRECTION, **self.disc_model or {})

    def without_offsets(self) -> "Settings":
        """The settings for new weights. Corrections hold only for those that they were fitted to."""
        return replace(self, disc_offset=0.0, cup_offset=0.0, cup_curve=_NO_CORRECTION)


def _merged(values: Any, changes: Any) -> Any:
    if isinstance(values, Mapping) and isinstance(changes, Mapping):
        return {**values, **{name: _merged(values.get(name), change) for name, change in changes.items()}}
    return changes
