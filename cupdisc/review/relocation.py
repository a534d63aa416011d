"""Taking the photos' new place."""

from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.io.discovery import find_photos
from cupdisc.study.places import follow_photos, photo_of, place_of
from cupdisc.study.previews import fit_preview
from cupdisc.study.results import ResultFolder


def relocate(results: ResultFolder, folder: Path) -> int:
    """Find the rows' photos in a folder. No other photo in it becomes part of the study.

    Returns how many rows have their photo there.
    """
    photos = find_photos(folder)
    follow_photos(results, photos, renaming=False)
    with results.locked():
        rows = [results.placed.get(place_of(photo)) for photo in photos.values()]
    found = [row for row in rows if row and photo_of(results, row)]
    for row in (row for row in found if row.drawing and not row.files.preview):
        with results.locked():
            fit_preview(results, row)
    if not found:
        raise CupdiscError(f"none of the {len(photos)} photos in {folder} is one of this study's")
    return len(found)
