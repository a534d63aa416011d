"""Labelled folders of any kind. Those of a results folder are the outlines that a person has settled."""

from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of
from cupdisc.core.paths import PathLike, as_paths
from cupdisc.io.cases import Case, find_cases
from cupdisc.io.folders import FORMAT, is_results_folder, is_studies_folder
from cupdisc.study.opening import open_results
from cupdisc.study.places import missing_photos, photo_of
from cupdisc.study.results import ResultFolder
from cupdisc.study.views import Views


def find_labelled(labelled: PathLike, *, masks_optional: bool = False) -> list[Case]:
    """As `find_cases`, which knows all other kinds."""
    [folder] = as_paths(labelled)
    # Results may have been written into a folder that is labelled in its own right.
    has_own = (folder / "images").is_dir() or is_studies_folder(folder)
    if (folder / FORMAT).is_file() or (not has_own and is_results_folder(folder)):
        if cases := settled_cases(open_results(folder)):
            return cases
        if not has_own:
            raise CupdiscError(f"no outline in {folder} has been accepted or corrected; see `cupdisc review`")
    return find_cases(folder, masks_optional=masks_optional)


def audited_contents(labelled: PathLike) -> set[str]:
    """Those of the photos in a results folder's audit, which must not train a model."""
    [folder] = as_paths(labelled)
    if not (folder / FORMAT).is_file():
        return set()
    with (results := open_results(folder)).locked():
        return set(results.audited)


def find_to_train(labelled: PathLike) -> list[Case]:
    cases, audited = find_labelled(labelled), audited_contents(labelled)
    return [case for case in cases if not audited or content_of(case.photo) not in audited]


def settled_cases(results: ResultFolder) -> list[Case]:
    """They hold their outlines as they are now, whatever a person changes afterwards."""
    Views(results).take_in()
    with results.locked():
        labels = {row: label for row in results.ordered() if row.is_label and (label := row.packed())}
    photos: dict[str, Path] = {row.id: photo for row in labels if (photo := photo_of(results, row))}
    if missing := [row for row in labels if row.id not in photos]:
        raise missing_photos(results, missing)
    return [
        Case(
            row.source.file,
            photos[row.id],
            (label,),
            no_cup=row.review.no_cup,
            accepted=row.review.verdict == "accepted",
            patient=row.patient,
        )
        for row, label in labels.items()
    ]
