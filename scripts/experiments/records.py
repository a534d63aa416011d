"""What the experiments share: a record for each finished run, and tables in Markdown."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cupdisc.core.atomic import atomic_write

Record = dict[str, Any]

DOCS = Path(__file__).parents[2] / "docs"
_FILE = "record.json"


def has_record(run: Path) -> bool:
    return (run / _FILE).is_file()


def write_record(run: Path, record: Record) -> None:
    atomic_write(run / _FILE, json.dumps(record).encode())


def read_records(experiment: Path) -> list[Record]:
    return [json.loads(file.read_bytes()) for file in sorted(experiment.glob(f"**/{_FILE}"))]


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
