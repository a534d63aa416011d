"""Noticing that files or options have changed, and recognising a file by its content."""

import os
from collections.abc import Iterable
from pathlib import Path

import xxhash

from cupdisc.core.paths import PathLike, data_file_of

_BLOCK = 2**20


def version_of(file: PathLike) -> str:
    """Changes whenever a file may have. Empty where there is no file."""
    try:
        status = os.stat(file)  # noqa: PTH116  # a Path takes longer to make than this does
    except OSError:
        return ""
    return f"{status.st_size}-{status.st_mtime_ns:x}-{status.st_ctime_ns:x}"


def content_of(file: Path) -> str:
    """The same for all copies of a file, and for no other. Empty where it cannot be read."""
    hashed, size = xxhash.xxh3_128(), 0
    try:
        with file.open("rb") as stream:
            while block := stream.read(_BLOCK):
                hashed.update(block)
                size += len(block)
        if data := data_file_of(file):
            hashed.update(content_of(data).encode() if not data_file_of(data) else b"")
    except OSError:
        return ""
    return f"{size}-{hashed.hexdigest()}"


def size_in(version_or_content: str) -> str:
    return version_or_content.partition("-")[0]


def digest(content: bytes) -> str:
    return xxhash.xxh3_64_hexdigest(content)


def digest_of_parts(parts: Iterable[bytes]) -> str:
    """The `digest` of them all joined, without holding that."""
    hashed = xxhash.xxh3_64()
    for part in parts:
        hashed.update(part)
    return hashed.hexdigest()


def fingerprint(files: Iterable[Path], *values: object) -> str:
    """Changes when a file is changed, replaced or moved, or a value is another."""
    return digest(ascii([*((file, version_of(file)) for file in files), *values]).encode())
