"""Which photos' outlines a model has learned from. It knows them by marks that give nothing of them away."""

import json
from pathlib import Path
from typing import Any

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import digest

LINEAGE = "docs/lineage.json"


def read_lineage(model: Path) -> dict[str, Any]:
    try:
        return json.loads((model / LINEAGE).read_bytes()) if (model / LINEAGE).is_file() else {"photos": []}
    except ValueError as error:
        raise CupdiscError(f"{model / LINEAGE} is not valid: {error}") from None


def taught_by(model: Path) -> set[str]:
    return set(read_lineage(model)["photos"])


def mark_of(content: str) -> str:
    return digest(content.encode())
