"""A table that says which photos show glaucoma."""

from collections.abc import Sequence
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.io.cases import Case
from cupdisc.io.photo_table import PhotoTable, Titles

_MEANINGS = {
    **dict.fromkeys(("1", "1.0", "1,0", "yes", "true", "glaucoma", "glaucomatous"), True),
    **dict.fromkeys(("0", "0.0", "0,0", "no", "false", "normal", "healthy", "non-glaucoma"), False),
}


def read_diagnoses(
    file: Path,
    cases: Sequence[Case],
    *,
    titles: Titles | None = None,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
) -> dict[str, bool]:
    """Whether each case that has a diagnosis has glaucoma.

    Args:
        positive: the values that mean glaucoma. If the table has just one other, that means none.
        negative: those that mean none. With both, all other values mean no diagnosis.
    """
    table = PhotoTable(file, "glaucoma", "diagnosis", titles=titles)
    first_rows = {
        value.casefold(): (number, value) for number, (_, value) in reversed(table.rows.items()) if value
    }
    stated = {value.strip().casefold(): value in positive for value in (*negative, *positive)}
    if absent := stated.keys() - first_rows.keys():
        raise CupdiscError(f"no row of {file} has the diagnosis {', '.join(sorted(absent))}")
    meanings = stated if positive else _MEANINGS | stated
    others = sorted(first_rows[value] for value in first_rows.keys() - meanings.keys())
    if positive and not negative and len(others) == 1:
        meanings[others[0][1].casefold()] = False
    elif others and not (positive and negative):
        raise CupdiscError(
            f"it is not clear whether {others[0][1]}, in row {others[0][0]} of {file}, means glaucoma; "
            "give it as 1 or 0, or name the values with --positive and --negative"
        )
    values = table.values_for({case.name: case.photo for case in cases})
    return {
        name: meanings[value.casefold()] for name, value in values.items() if value.casefold() in meanings
    }


def check_both_kinds(diagnoses: Sequence[bool], count: int) -> None:
    if len(set(diagnoses)) < 2:
        raise CupdiscError(
            f"an ROC curve needs photos with and without glaucoma, but {len(diagnoses)} of the {count} "
            f"photos have a diagnosis, {sum(diagnoses)} of them of glaucoma"
        )
