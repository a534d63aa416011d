"""A studies folder as MONAI Label's datastore.

MONAI Label's own sees only some extensions and no subfolders, and overwrites labels.
"""

import io
import json
import logging
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from fastapi import HTTPException
from monailabel.interfaces.datastore import Datastore

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError, PhotoError
from cupdisc.core.fingerprint import fingerprint
from cupdisc.core.outlines import CUP
from cupdisc.core.paths import stem_of
from cupdisc.io.datastore import DatastoreFolder, Flags
from cupdisc.io.discovery import PHOTO_SUFFIXES
from cupdisc.io.folders import FINAL, LABELS
from cupdisc.io.formats.itk_files import encode_volume
from cupdisc.io.labels import read_label
from cupdisc.io.labels.mask_files import MASK_SUFFIXES
from cupdisc.io.labels.segments import read_segments
from cupdisc.io.photo import Photo
from cupdisc.label_app.copies import Copies, copy_name, geometry_of

logger = logging.getLogger(__name__)

_REFUSED = 422

Info = dict[str, Any]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def with_http_errors(method: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Let a viewer show an error's message. MONAI Label would answer only "Internal Server Error"."""

    @wraps(method)
    def explaining(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        try:
            return method(*arguments, **options)
        except (CupdiscError, OSError) as error:
            raise HTTPException(_REFUSED if isinstance(error, CupdiscError) else 500, str(error)) from None

    return explaining


class StudiesStore(Datastore):
    """The files are its only state, apart from what viewers note about them, in `labels/notes.json`."""

    def __init__(self, folder: Path) -> None:
        (folder / LABELS / FINAL).mkdir(parents=True, exist_ok=True)
        self.studies = DatastoreFolder(folder)
        self.refresh()
        self._notes_file = folder / LABELS / "notes.json"
        self._unreadable: dict[str, str] = {}
        self._copies = Copies(folder)

    def refresh(self) -> None:
        self.photos = self.studies.photos(remember=True)

    def photo(self, image_id: str) -> Path:
        if image_id not in self.photos:
            self.refresh()
        if image_id not in self.photos:
            raise HTTPException(404, f"the studies have no photo with the id {image_id!r}")
        return self.photos[image_id]

    def list_images(self) -> list[str]:
        return list(self.photos)

    def get_labeled_images(self, label_tag: str | None = None, labels: object = None) -> list[str]:
        saved = self.studies.final_labels(self.photos)
        return [image_id for image_id in self.photos if image_id in saved]

    def get_unlabeled_images(self, label_tag: str | None = None, labels: object = None) -> list[str]:
        left_out = self.studies.final_labels(self.photos).keys() | {
            image_id
            for image_id, version in self._unreadable.items()
            if image_id in self.photos and version == fingerprint([self.photos[image_id]])
        }
        return [image_id for image_id in self.photos if image_id not in left_out]

    def can_show(self, image_id: str) -> bool:
        """If not, the photo no longer counts as unlabelled, until its file changes."""
        try:
            self.get_image_uri(image_id)
        except HTTPException as error:
            if error.status_code != _REFUSED:
                raise
            logger.warning("Passed over %s: %s", image_id, error.detail)
            self._unreadable[image_id] = fingerprint([self.photos[image_id]])
            return False
        return True

    @with_http_errors
    def get_image_uri(self, image_id: str) -> str:
        return str(self._copies.of_photo(image_id, self.photo(image_id)))

    def get_image(self, image_id: str, params: object = None) -> io.BytesIO:
        return io.BytesIO(Path(self.get_image_uri(image_id)).read_bytes())

    def get_image_info(self, image_id: str) -> Info:
        return self._notes().get("", {}).get(image_id, {}) | {
            "name": copy_name(image_id, self.photo(image_id))
        }

    @with_http_errors
    def add_image(self, image_id: str, image_filename: str, image_info: Info) -> str:
        upload = Path(image_filename)
        if Path(image_id).name != image_id or image_id.startswith(".") or "\\" in image_id:
            raise CupdiscError(f"{image_id!r} cannot be a file's name")
        self.refresh()
        file = self.studies.folder / f"{image_id}{_suffix(upload, PHOTO_SUFFIXES)}"
        taken = {
            stem_of(photo.relative_to(self.studies.folder).as_posix()).casefold()
            for photo in self.photos.values()
        }
        if file.exists() or image_id.casefold() in taken:
            raise CupdiscError(f"the studies already have a photo with the id {image_id!r}")
        Photo(upload)
        atomic_write(file, upload.read_bytes())
        self.refresh()
        return image_id

    def remove_image(self, image_id: str) -> None:
        raise HTTPException(403, "the server deletes no photo; move it out of the studies' folder instead")

    @with_http_errors
    def save_label(self, image_id: str, label_filename: str, label_tag: str, label_info: Info) -> str:
        upload = Path(label_filename)
        suffix = _suffix(upload, MASK_SUFFIXES)
        photo, segments = self.photo(image_id), (label_info or {}).get("label_info") or []
        try:
            suffix, content, flags = _checked(
                upload, suffix, photo, [str(each.get("name")) for each in segments]
            )
        except PhotoError as error:
            raise CupdiscError(f"{image_id}: {error}") from None
        except CupdiscError as error:
            raise CupdiscError(str(error).replace(str(upload), f"The label of {image_id}")) from None
        self.studies.save_label(image_id, label_tag, suffix, content, flags)
        self.update_label_info(image_id, label_tag, label_info or {})
        return image_id

    @with_http_errors
    def remove_label(self, label_id: str, label_tag: str) -> None:
        self.studies.retire_label(label_id, label_tag)

    @with_http_errors
    def get_label_uri(self, label_id: str, label_tag: str) -> str:
        """A given mask may be in any encoding, so a viewer gets a copy with the model's values."""
        given = self.studies.final_labels(self.photos).get(label_id) if label_tag == FINAL else None
        if given and label_id not in self.studies.labels():
            photo, copy = self.photo(label_id), self._copies.folder / f"{fingerprint(given[0])}.nii.gz"
            if not copy.is_file():
                label = read_label(given[0], Photo(photo).shape)
                atomic_write(copy, encode_volume(label, ".nii.gz", like=geometry_of(photo)))
            return str(copy)
        return str(self._labels(label_tag).get(label_id, ""))

    def get_label(self, label_id: str, label_tag: str, params: object = None) -> io.BytesIO | None:
        uri = self.get_label_uri(label_id, label_tag)
        return io.BytesIO(Path(uri).read_bytes()) if uri else None

    def get_labels_by_image_id(self, image_id: str) -> dict[str, str]:
        return {tag: image_id for tag in self.studies.tags() if image_id in self._labels(tag)}

    def get_label_by_image_id(self, image_id: str, tag: str) -> str:
        return self.get_labels_by_image_id(image_id).get(tag, "")

    def get_label_info(self, label_id: str, label_tag: str) -> Info:
        return self._notes().get(label_tag, {}).get(label_id, {})

    def update_image_info(self, image_id: str, info: Info) -> None:
        self.update_label_info(image_id, "", info)

    def update_label_info(self, label_id: str, label_tag: str, info: Info) -> None:
        notes = self._notes()
        notes.setdefault(label_tag, {}).setdefault(label_id, {}).update(info)
        atomic_write(self._notes_file, json.dumps(notes).encode())

    def datalist(self) -> list[Info]:
        labels = self._labels(FINAL)
        return [
            {"image": str(self.photos[each]), "label": str(labels[each])}
            for each in self.get_labeled_images()
        ]

    def get_dataset_archive(self, limit_cases: int | None) -> str:
        """The labelled photos and their labels, laid out as they are here."""
        file = self._copies.folder / "dataset.zip"
        with zipfile.ZipFile(file, "w") as archive:
            for path in (Path(path) for pair in self.datalist()[:limit_cases] for path in pair.values()):
                archive.write(path, path.relative_to(self.studies.folder))
        return str(file)

    def status(self) -> Info:
        counts = {tag: len(self._labels(tag).keys() & self.photos) for tag in self.studies.tags()}
        return {"total": len(self.photos), "completed": counts.get(FINAL, 0), "label_tags": counts}

    def json(self) -> Info:
        self.refresh()
        notes = self._notes()

        def entry(file: Path, tag: str, image_id: str) -> Info:
            suffix = file.name.removeprefix(stem_of(file.name))
            return {"ext": suffix, "info": notes.get(tag, {}).get(image_id, {}) | {"name": file.name}}

        labels = {tag: self._labels(tag) for tag in self.studies.tags()}
        objects = {
            image_id: {
                "image": entry(photo, "", image_id),
                "labels": {
                    tag: entry(its[image_id], tag, image_id) for tag, its in labels.items() if image_id in its
                },
            }
            for image_id, photo in self.photos.items()
        }
        return {"name": self.name(), "description": self.description(), "objects": objects}

    def name(self) -> str:
        return self.studies.folder.name

    def description(self) -> str:
        return "Fundus photographs"

    def set_name(self, name: str) -> None:
        raise HTTPException(403, "the studies have their folder's name")

    set_description = set_name

    def _labels(self, tag: str) -> dict[str, Path]:
        if tag != FINAL:
            return self.studies.labels(tag)
        return {image_id: files[0] for image_id, (files, _) in self.studies.final_labels(self.photos).items()}

    def _notes(self) -> dict[str, dict[str, Info]]:
        """By tag and then by id. The photos' own have the empty tag."""
        return json.loads(self._notes_file.read_bytes()) if self._notes_file.is_file() else {}


def _checked(upload: Path, suffix: str, photo: Path, names: list[str]) -> tuple[str, bytes, Flags]:
    """What to store: the file as it came, unless only its segments' names tell what it means."""
    shape = Photo(photo).shape
    if not (named := read_segments(upload, shape, names)):
        read_label([upload], shape)
        return suffix, upload.read_bytes(), Flags()
    label, has_cup_segment = named
    flags = Flags(no_cup=has_cup_segment and CUP not in label)
    with suppress(CupdiscError):
        if np.array_equal(read_label([upload], shape), label):
            return suffix, upload.read_bytes(), flags
    return ".nii.gz", encode_volume(label, ".nii.gz", like=geometry_of(photo)), flags


def _suffix(upload: Path, known: tuple[str, ...]) -> str:
    suffix = next((suffix for suffix in known if upload.name.lower().endswith(suffix)), None)
    if not suffix:
        raise CupdiscError(f"the file's extension must be one of {' '.join(known)}")
    return suffix
