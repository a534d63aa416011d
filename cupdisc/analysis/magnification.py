"""Sizes on the retina of an eye whose length is known, by Littmann's method with Bennett's formula."""

from collections.abc import Mapping
from typing import Any

_STANDARD_EYE_MM = 24.385  # Gullstrand's, for which a camera's pixel size is taken to be stated
_PRINCIPAL_POINT_MM = 1.82  # behind the cornea

# The nominal size that each corrected one comes from, and its dimensions.
CORRECTED = {
    f"{name}_corrected_{unit}": (f"{name}_{unit}", power)
    for unit, power, names in (
        ("mm", 1, ("disc_height", "disc_width", "cup_height", "cup_width")),
        ("mm2", 2, ("disc_area", "cup_area", "rim_area")),
    )
    for name in names
}


def corrected_sizes(nominal: Mapping[str, Any], axial_length: float) -> dict[str, float]:
    factor = (axial_length - _PRINCIPAL_POINT_MM) / (_STANDARD_EYE_MM - _PRINCIPAL_POINT_MM)
    sizes = {
        name: nominal[size] * factor**power for name, (size, power) in CORRECTED.items() if size in nominal
    }
    return {"magnification": factor, **sizes}
