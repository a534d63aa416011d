"""From the model folder of an earlier release to today's."""

from pathlib import Path
from typing import Any

FORMAT_VERSION = 2

# Format 1 holds no calibration: every model of it was run with these constants.
# The last four are idle, since it has no networks for the fovea and the quality.
_CALIBRATION_OF_FORMAT_1 = {
    "locator_candidate_threshold": 0.1,
    "locator_certain_threshold": 0.9,
    "vcdr_interval": {"intercept": 0.02, "slope": 2.07},
    "checks": {
        "least_confidence": 0.7,
        "most_size_ratio": 1.3,
        "most_disc_band_width": 0.08,
        "most_cup_band_width": 0.11,
        "most_cup_band_height": 0.2,
        "least_contrast": 0.006,
        "most_upside_down": 0.9,
        "most_swapped": 0.5,
        "least_fovea": 0.5,
        "least_quality": 0.5,
    },
}


def migrated(values: dict[str, Any]) -> dict[str, Any]:
    """The content of a `settings.json` in today's format. That of an unknown format is left as it is."""
    if values.get("format_version") != 1:
        return values
    values = {**_CALIBRATION_OF_FORMAT_1, **values, "format_version": 2}
    if values.get("disc_model") is None:  # BEAL's network had no scale unless it was a student's
        values["network"] = {"scale": 1.0, **values["network"]}
    return values


def names_cupdisc(config: Path) -> bool:
    """Whether a config imports from inside cupdisc, as those up to 0.6.0 do. Those modules have moved."""
    return config.is_file() and b"$from cupdisc." in config.read_bytes()
