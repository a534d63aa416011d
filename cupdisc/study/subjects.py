"""Whose eye each row shows, as its photo's path says."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from cupdisc.core.errors import CupdiscError
from cupdisc.io.name_pattern import NamePattern, Subject
from cupdisc.study.places import place_of
from cupdisc.study.records import Names
from cupdisc.study.results import ResultFolder

_pattern_of = cache(NamePattern)


def check_pattern(pattern: NamePattern, photos: Mapping[str, Path]) -> None:
    if not any(map(pattern.read, photos.values())):
        raise CupdiscError(f"the pattern {pattern.text} fits no photo's path, such as {next(iter(photos))}")


def read_subjects(
    results: ResultFolder, photos: Mapping[str, Path], given: NamePattern | None
) -> dict[str, Subject | None]:
    """Each photo's subject, by name, which is stored for those that have a row. Empty without any pattern.

    With none `given`, a row keeps its own pattern, and the others get the one that was given last.
    """
    with results.locked():
        if given:
            fields = tuple(dict.fromkeys([*results.names.fields, *given.fields]))
            results.add(Names(given.text, fields))
        if not results.names.pattern:
            return {}
        subjects, changed = {}, []
        for name, photo in photos.items():
            row = results.placed.get(place_of(photo))
            before = row.source.subject if row and not given else None
            subjects[name] = _pattern_of((before or results.names).pattern).read(photo) or before
            if row and row.source.subject != subjects[name]:
                changed.append(replace(row.source, subject=subjects[name]))
        results.add(*changed)
    return subjects
