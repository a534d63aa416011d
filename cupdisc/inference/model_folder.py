"""Model folders: the shipped ones, and the files that make one whole."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.core.fingerprint import content_of, fingerprint
from cupdisc.core.paths import PathLike, printable
from cupdisc.inference.settings import Settings

DEFAULT_MODEL, CUP_MODEL = "beal_odoc_uda", "svae_cup_seg"
FINDINGS = "docs/findings.json"  # in an adapted model: its text and plots


# The wheel carries the bundles inside the package; a checkout has them beside it.
_PACKAGE = Path(__file__).parents[1]
SHIPPED = _PACKAGE / "bundles" if (_PACKAGE / "bundles").is_dir() else _PACKAGE.parent / "bundles"


def shipped_names() -> list[str]:
    return sorted(folder.name for folder in SHIPPED.glob("*") if folder.is_dir())


def shipped_kind(folder: Path) -> str:
    """The name of the shipped bundle whose configs suit a model."""
    return DEFAULT_MODEL if Settings.read(folder).disc_model is None else CUP_MODEL


def find_model(name_or_dir: PathLike) -> Path:
    """The folder of a shipped model's name, or else the folder given."""
    names = shipped_names()
    if name_or_dir in names:
        return SHIPPED / name_or_dir
    if not Path(name_or_dir).is_dir():
        raise CupdiscError(f"{name_or_dir} is neither a folder nor a shipped model ({', '.join(names)})")
    return Path(name_or_dir).resolve()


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


def model_name(folder: Path, settings: Settings) -> str:
    """The folder's name, and a digest that tells apart the models that have had that name."""
    contents = [content_of(file) for file in sorted(folder.glob("models/*.onnx"))]
    return f"{printable(folder.resolve().name)} {fingerprint([], contents, settings)[:8]}"
