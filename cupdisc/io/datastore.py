"""The photos of a MONAI Label studies folder, and their labels in `labels/<tag>/`.

Nothing here needs MONAI Label, so that `adapt` and `evaluate` read such a folder without it.
"""

import json
import re
from dataclasses import asdict, dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from cupdisc.core.atomic import atomic_path, atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of
from cupdisc.core.paths import distinct_stems, stem_of
from cupdisc.io.discovery import images_in
from cupdisc.io.folders import FINAL, LABELS
from cupdisc.io.labels.layouts import Matches, match_masks
from cupdisc.io.labels.mask_files import is_mask_file
from cupdisc.io.labels.roles import subfolder

REPLACED = "replaced"
_IDS, _FLAGS = "ids.json", ".flags"


@dataclass(frozen=True)
class Flags:
    """What a label's file cannot say. They are those of `Case`."""

    no_cup: bool = False
    accepted: bool = False


_NO_FLAGS = Flags()


class DatastoreFolder:
    """A photo's id is its path without the extension, or with it where two would clash. It then keeps it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def photos(self, *, remember: bool = False) -> dict[str, Path]:
        """By id."""
        masks = set(self.given.mask_files) if self.given else set()
        files = {self._name_of(file): file for file in images_in(self.folder) if file not in masks}
        file = self.folder / LABELS / _IDS
        known = json.loads(file.read_bytes()) if file.is_file() else {}
        ids = {name: known[name] for name in files if name in known}
        taken = {photo_id.casefold() for photo_id in ids.values()}
        for name, photo_id in distinct_stems([name for name in files if name not in ids]).items():
            while photo_id.casefold() in taken:
                photo_id = name if len(photo_id) < len(name) else f"{photo_id}_"
            ids[name] = photo_id
            taken.add(photo_id.casefold())
        # A photo that is away keeps its id, unless it has come back in another format.
        away = {name: photo_id for name, photo_id in known.items() if photo_id.casefold() not in taken}
        if remember and away | ids != known:
            atomic_write(file, json.dumps(away | ids, indent=0).encode(), durable=True)
        return {ids[name]: photo for name, photo in files.items()}

    @cached_property
    def given(self) -> Matches | None:
        """The masks that a labelled folder came with. They are its labels until a viewer saves others."""
        matches = match_masks(self.folder) if subfolder(self.folder, "images") else None
        return matches if matches and matches.has_masks else None

    def final_labels(self, photos: dict[str, Path]) -> dict[str, tuple[tuple[Path, ...], Flags]]:
        """By id: the saved ones, and under them the given masks."""
        labels = {}
        if given := self.given:
            ids = {photo: photo_id for photo_id, photo in photos.items()}
            labels = {
                ids[given.photos[name]]: (files, Flags(no_cup=name in given.no_cup))
                for name, files in given.masks.items()
                if given.photos[name] in ids
            }
        return labels | {photo_id: ((file,), _flags_of(file)) for photo_id, file in self.labels().items()}

    def tags(self) -> list[str]:
        folders = sorted(filter(Path.is_dir, (self.folder / LABELS).glob("[!.]*")))
        return [folder.name for folder in folders if folder.name != REPLACED]

    def labels(self, tag: str = FINAL) -> dict[str, Path]:
        """The saved ones, by their photos' ids. Of several files for one photo, the newest counts."""
        files = sorted(self._files(tag), key=lambda pair: pair[1].stat().st_mtime_ns)
        return dict(files)

    def save_label(
        self, photo_id: str, tag: str, suffix: str, content: bytes, flags: Flags = _NO_FLAGS
    ) -> None:
        """An earlier label of the photo is moved to `labels/replaced/`."""
        file = self._folder_of(tag) / f"{photo_id}{suffix}"
        with atomic_path(file, durable=True) as partial:
            partial.write_bytes(content)
            self.retire_label(photo_id, tag)
            if flags != _NO_FLAGS:
                stated = {"content": content_of(partial), **asdict(flags)}
                atomic_write(_flags_file(file), json.dumps(stated).encode(), durable=True)

    def retire_label(self, photo_id: str, tag: str) -> None:
        moment = datetime.now().strftime("%Y-%m-%d_%H-%M-%S.%f")
        for file in [file for its_id, file in self._files(tag) if its_id == photo_id]:
            kept = self.folder / LABELS / REPLACED / moment / file.relative_to(self.folder / LABELS)
            kept.parent.mkdir(parents=True, exist_ok=True)
            file.rename(kept)
            if _flags_file(file).exists():
                _flags_file(file).rename(_flags_file(kept))

    def _name_of(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix()

    def _files(self, tag: str) -> list[tuple[str, Path]]:
        folder = self._folder_of(tag)
        files = images_in(folder, is_mask_file) if folder.is_dir() else ()
        return [(stem_of(file.relative_to(folder).as_posix()).removesuffix(".seg"), file) for file in files]

    def _folder_of(self, tag: str) -> Path:
        if not re.fullmatch(r"[\w-]+", tag) or tag.lower() == REPLACED:
            raise CupdiscError(f"{tag!r} cannot be a label's tag")
        return self.folder / LABELS / tag


def _flags_file(label: Path) -> Path:
    return label.with_name(label.name + _FLAGS)


def _flags_of(label: Path) -> Flags:
    """They hold only for the file that they were saved with."""
    stated = json.loads(_flags_file(label).read_bytes()) if _flags_file(label).is_file() else {}
    return Flags(**stated) if stated and stated.pop("content") == content_of(label) else _NO_FLAGS
