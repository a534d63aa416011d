"""Opening a results folder of any released format, or starting one."""

import json
from pathlib import Path

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import PathLike, as_paths
from cupdisc.io.folders import FORMAT, MASKS, OLD_JOURNAL, PREVIEWS, REPORT, TABLE, is_results_folder
from cupdisc.study.results import FORMAT_VERSION, ResultFolder


def open_results(folder: PathLike, *, create: bool = False) -> ResultFolder:
    [folder] = as_paths(folder)
    if not (folder / FORMAT).is_file():
        _start(folder, create=create)
    try:
        version = json.loads((folder / FORMAT).read_bytes())["format_version"]
    except (KeyError, TypeError, ValueError):
        raise CupdiscError(f"{folder / FORMAT} is damaged") from None
    if version != FORMAT_VERSION:
        raise CupdiscError(f"{folder} has format version {version}; this cupdisc reads 1 to {FORMAT_VERSION}")
    (folder / OLD_JOURNAL).unlink(missing_ok=True)  # only now is all of it in the records
    return ResultFolder(folder)


def _start(folder: Path, *, create: bool) -> None:
    in_the_way = [name for name in (TABLE, MASKS, REPORT, PREVIEWS) if (folder / name).exists()]
    is_old = is_results_folder(folder)
    if not is_old and not create:
        raise CupdiscError(f"{folder} is not a results folder; `cupdisc segment PHOTOS -o OUT` makes one")
    if not is_old and in_the_way:
        raise CupdiscError(
            f"{folder / in_the_way[0]} was not written by cupdisc and could be overwritten; "
            "choose another output folder"
        )
    results = ResultFolder(folder)
    with results.lock("records"):
        if (folder / FORMAT).is_file():  # another program was quicker
            return
        for log in (results.model_log, results.person_log):
            if not log.file.exists():
                log.rewrite(lambda version: [])
        results.catch_up()
        if is_old and not results.rows:
            from cupdisc.study.migration import migrate  # seldom needed

            migrate(results)
        atomic_write(folder / FORMAT, json.dumps({"format_version": FORMAT_VERSION}).encode(), durable=True)
