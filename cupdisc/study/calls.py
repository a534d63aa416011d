"""The calls for a study in Python."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from cupdisc.core.acquisition import Acquisition, Eye
from cupdisc.core.paths import PathLike, Paths, as_paths
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import DEFAULT_MODEL
from cupdisc.io.discovery import find_photos
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.tables import rounded
from cupdisc.study.opening import open_results
from cupdisc.study.results import ResultFolder
from cupdisc.study.segmenting import segment_to_folder
from cupdisc.study.subjects import SubjectOptions
from cupdisc.study.summaries import Summaries
from cupdisc.study.table import our_titles
from cupdisc.study.views import Views


class Study:
    """A results folder's tables, as lists of dictionaries with None for an empty cell.

    Example:
        >>> pandas.DataFrame(cupdisc.open_study("results").eyes)
    """

    def __init__(self, results: ResultFolder) -> None:
        self.folder = results.folder
        self._summaries = Summaries(results)

    @cached_property
    def photos(self) -> list[dict[str, Any]]:
        """As `measurements.csv`."""
        summaries = self._summaries
        titles = our_titles(summaries.results)
        rows = (
            {
                **{titles[name]: cell for name, cell in row.values().items() if name in titles},
                **row.users_cells,
            }
            for row in summaries.rows
        )
        return _filled([*titles.values(), *summaries.columns], rows)

    @cached_property
    def eyes(self) -> list[dict[str, Any]]:
        return _filled(*self._summaries.eyes())

    @cached_property
    def patients(self) -> list[dict[str, Any]]:
        return _filled(*self._summaries.patients())

    @cached_property
    def audit(self) -> list[dict[str, Any]]:
        return _filled(*self._summaries.audit())

    @cached_property
    def methods(self) -> str:
        return self._summaries.methods()


def open_study(folder: PathLike) -> Study:
    """A results folder as it now stands, with the masks and the columns that a person has edited."""
    Views(results := open_results(folder)).take_in()
    return Study(results)


def segment_folder(
    photos: Paths,
    output: PathLike,
    *,
    model: PathLike = DEFAULT_MODEL,
    names: str | None = None,
    sheet: PathLike | None = None,
    columns: Mapping[str, str] | None = None,
    dicom_fields: bool = False,
    reference: tuple[str, str] | None = None,
    eye: Eye | None = None,
    pixel_size: float | None = None,
) -> Study:
    """As `cupdisc segment` and its options. A photo that fails gets its row, and raises nothing.

    Raises:
        CupdiscError: an argument is not valid, or there are no photos.
    """
    subjects = SubjectOptions(
        NamePattern(names) if names else None,
        as_paths(sheet)[0] if sheet else None,
        columns,
        dicom_fields,
        reference,
    )
    [folder], stated = as_paths(output), Acquisition(eye, pixel_size)
    return Study(segment_to_folder(load_model(model), find_photos(photos), folder, stated, subjects).results)


def _filled(columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    return [
        {name: None if row.get(name) == "" else rounded(row.get(name)) for name in columns} for row in rows
    ]
