"""The photos of a MONAI Label studies folder, and their labels in `labels/<tag>/`.

Nothing here needs MONAI Label, so that `adapt` and `evaluate` read such a folder without it.
"""

import re
from datetime import datetime
from pathlib import Path

from cupdisc.core.atomic import atomic_path
from cupdisc.core.errors import CupdiscError
from cupdisc.core.paths import distinct_stems, stem_of
from cupdisc.io.discovery import images_in
from cupdisc.io.folders import FINAL, LABELS
from cupdisc.io.labels.mask_files import is_mask_file

REPLACED = "replaced"


class DatastoreFolder:
    """A photo's id is its path without the extension, or with it where two would clash."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def photos(self) -> dict[str, Path]:
        """By id."""
        files = {file.relative_to(self.folder).as_posix(): file for file in images_in(self.folder)}
        return {photo_id: files[name] for name, photo_id in distinct_stems(list(files)).items()}

    def tags(self) -> list[str]:
        folders = sorted(filter(Path.is_dir, (self.folder / LABELS).glob("[!.]*")))
        return [folder.name for folder in folders if folder.name != REPLACED]

    def labels(self, tag: str = FINAL) -> dict[str, Path]:
        """By their photos' ids. Of several files for one photo, the newest counts."""
        files = sorted(self._files(tag), key=lambda pair: pair[1].stat().st_mtime_ns)
        return dict(files)

    def save_label(self, photo_id: str, tag: str, suffix: str, content: bytes) -> None:
        """An earlier label of the photo is moved to `labels/replaced/`."""
        file = self._folder_of(tag) / f"{photo_id}{suffix}"
        with atomic_path(file, durable=True) as partial:
            partial.write_bytes(content)
            self.retire_label(photo_id, tag)

    def retire_label(self, photo_id: str, tag: str) -> None:
        moment = datetime.now().strftime("%Y-%m-%d_%H-%M-%S.%f")
        for file in [file for its_id, file in self._files(tag) if its_id == photo_id]:
            kept = self.folder / LABELS / REPLACED / moment / file.relative_to(self.folder / LABELS)
            kept.parent.mkdir(parents=True, exist_ok=True)
            file.rename(kept)

    def _files(self, tag: str) -> list[tuple[str, Path]]:
        folder = self._folder_of(tag)
        files = images_in(folder, is_mask_file) if folder.is_dir() else ()
        return [(stem_of(file.relative_to(folder).as_posix()).removesuffix(".seg"), file) for file in files]

    def _folder_of(self, tag: str) -> Path:
        if not re.fullmatch(r"[\w-]+", tag) or tag.lower() == REPLACED:
            raise CupdiscError(f"{tag!r} cannot be a label's tag")
        return self.folder / LABELS / tag
