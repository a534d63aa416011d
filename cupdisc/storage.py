"""Writing files so that a full disk or an interruption leaves no half of one."""

import hashlib
from collections.abc import Iterable
from pathlib import Path


def write_whole(file: Path, chunks: Iterable[bytes]) -> None:
    """The file keeps its old content until all of the new is written."""
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_name(f".{hashlib.sha256(bytes(file)).hexdigest()[:16]}.partial")
    try:
        with partial.open("wb") as stream:
            stream.writelines(chunks)
        partial.replace(file)
    finally:
        partial.unlink(missing_ok=True)


def append_whole(file: Path, line: bytes) -> int:
    """Add all of a line, or none of it. Returns where it starts."""
    start = file.stat().st_size
    try:
        with file.open("ab") as stream:
            stream.write(line)
    except OSError:
        with file.open("r+b") as stream:
            stream.truncate(start)
        raise
    return start


def fingerprint(files: Iterable[Path], *values: object) -> str:
    """Changes when a file is changed, replaced or moved, or a value is another."""

    def version(file: Path) -> tuple[Path, int, int, int] | None:
        status = file.stat() if file.exists() else None
        return status and (file, status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    return hashlib.sha256(ascii([*map(version, files), *values]).encode()).hexdigest()[:24]
