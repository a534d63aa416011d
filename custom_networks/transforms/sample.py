"""The dictionary that transforms pass along."""

from typing import Any

Sample = dict[str, Any]


def picture_keys(sample: Sample) -> list[str]:
    """The keys that a change of geometry applies to. An unlabelled photo has no `label`."""
    return [key for key in ("image", "label") if key in sample]
