"""Noticing that files or options have changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def fingerprint(files: Iterable[Path], *values: object) -> str:
    """Changes when a file is changed, replaced or moved, or a value is another."""

    def version(file: Path) -> tuple[Path, int, int, int] | None:
        status = file.stat() if file.exists() else None
        return status and (file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    return hashlib.sha256(ascii([*map(version, files), *values]).encode()).hexdigest()[:24]
