"""What the studies share: a record for each finished run, and tables in Markdown."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

Record = dict[str, Any]

DOCS = Path(__file__).parents[1] / "docs"
_FILE = "record.json"


def has_record(run: Path) -> bool:
    return (run / _FILE).is_file()


def write_record(run: Path, record: Record) -> None:
    partial = (run / _FILE).with_suffix(".partial")
    partial.write_text(json.dumps(record), encoding="utf-8")
    partial.replace(run / _FILE)


def read_records(study: Path) -> list[Record]:
    return [json.loads(file.read_bytes()) for file in sorted(study.glob(f"**/{_FILE}"))]


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])
