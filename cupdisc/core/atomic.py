"""Writing files so that a full disk or an interruption leaves no half of one."""

import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_path(path: Path, *, durable: bool = False) -> Iterator[Path]:
    """Gives a temporary path to write a file or a folder to, which then takes the place of `path`.

    Args:
        durable: wait until the file is on the disk, or a power cut could leave its name on an empty one.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        if durable:
            with partial.open("r+b") as stream:
                os.fsync(stream.fileno())
        partial.replace(path)
    except BaseException:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)
        raise


def atomic_write(file: Path, content: bytes | Iterable[bytes], *, durable: bool = False) -> None:
    """The file keeps its old content until all of the new is written."""
    with atomic_path(file, durable=durable) as partial, partial.open("wb") as stream:
        stream.writelines([content] if isinstance(content, bytes) else content)
