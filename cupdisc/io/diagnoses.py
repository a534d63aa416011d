"""A table that says which photos show glaucoma."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import stem_of
from cupdisc.io.cases import Case
from cupdisc.io.tables import read_column

_MEANINGS = {
    **dict.fromkeys(("1", "1.0", "yes", "true", "glaucoma", "glaucomatous"), True),
    **dict.fromkeys(("0", "0.0", "no", "false", "normal", "healthy", "non-glaucoma"), False),
}


def read_diagnoses(table: Path, cases: Sequence[Case]) -> dict[str, bool]:
    """Whether each case that has a diagnosis has glaucoma.

    A row names its photo by the case's name, by the path from the table's folder, or by the file's own
    name where no other has it; the extension may be left out.
    """
    values = read_column(table, "glaucoma", "diagnosis", keys=("file", "name"))
    if unknown := sorted({value for value in values.values() if value and value.lower() not in _MEANINGS}):
        raise CupdiscError(
            f"{table} must give glaucoma as 1 or 0, or as yes or no, not {', '.join(unknown[:5])}"
        )
    by_path = {(table.parent / name).resolve(): value for name, value in values.items()}
    namesakes = Counter(stem_of(case.photo.name) for case in cases)
    diagnoses = {}
    for case in cases:
        names = [case.name, *([case.photo.name] if namesakes[stem_of(case.photo.name)] == 1 else [])]
        found = (values.get(each) for name in names for each in (name, stem_of(name)))
        if value := by_path.get(case.photo.resolve()) or next(filter(None, found), None):
            diagnoses[case.name] = _MEANINGS[value.lower()]
    if len(set(diagnoses.values())) < 2:
        raise CupdiscError(
            f"an ROC curve needs photos with and without glaucoma, but {table} names {len(diagnoses)} "
            f"of the {len(cases)} photos, {sum(diagnoses.values())} of them with glaucoma"
        )
    return diagnoses
