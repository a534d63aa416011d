"""The models that were trained on a studies folder, in `models/<bundle>/001`, `002` and so on."""

from dataclasses import dataclass
from pathlib import Path

from cupdisc.io.folders import MODELS


@dataclass(frozen=True)
class ModelVersions:
    """`start` is the model that every training run goes on from, and that is served until the first ends."""

    studies: Path
    name: str
    start: Path

    @property
    def folder(self) -> Path:
        return self.studies / MODELS / self.name

    def served(self) -> Path:
        numbered = self._numbered()
        return numbered[max(numbered)] if numbered else self.start

    def next(self) -> Path:
        """Where the next one goes."""
        return self.folder / f"{max(self._numbered(), default=0) + 1:03}"

    def _numbered(self) -> dict[int, Path]:
        return {
            int(each.name): each for each in self.folder.glob("*") if each.name.isdecimal() and each.is_dir()
        }
