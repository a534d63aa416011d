"""The files that make a folder a whole bundle."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cupdisc.settings import Settings


def copy_bundle(
    source: Path, folder: Path, *, configs: Path, settings: Settings, card: str, without: Sequence[str] = ()
) -> None:
    """Copy a bundle's terms and its networks, apart from those in `without`, under a new model card."""
    left_out = shutil.ignore_patterns(*(f"{network}.*" for network in without))
    shutil.copytree(configs, folder / "configs", dirs_exist_ok=True)
    shutil.copytree(source / "models", folder / "models", ignore=left_out, dirs_exist_ok=True)
    (folder / "docs").mkdir(exist_ok=True)
    (folder / "docs" / "README.md").write_text(card, encoding="utf-8")
    for file in ("LICENSE", "docs/data_license.txt"):
        shutil.copyfile(source / file, folder / file)
    settings.write(folder)
