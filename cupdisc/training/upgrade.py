"""Giving the model folder of an earlier release today's configs."""

import hashlib
import json
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.inference.migration import FORMAT_VERSION, names_cupdisc
from cupdisc.inference.model_folder import SHIPPED, shipped_kind
from cupdisc.inference.settings import SETTINGS_FILE, Settings

# The `_digest` of each config that 0.6.0 shipped.
_RELEASED = """
05fbe0354a34 09009a1d3588 0d867a6cb29a 12ae3a8dd744 2cc59fdc6468 3265583c506b 3b5aed4a2eba 3ea7a6f87088
4a34dbd48212 4d8313d79b5c 54f78387e917 622a1234a357 6357570fafbe 6d6339610d47 8c5c517c517e 92c52568dbfd
a1a8e291b999 a53ef590fbe2 b2362c9ed076 bf56652b3b1c c65eeea13e54 cc55207b18c0 cf859a846328 d44dda625c1c
f3b9b94c5d7f f6b8a0b9f139 fa5cb79092db
"""


@dataclass(frozen=True)
class Upgrade:
    """
    Attributes:
        changed: whether the folder was not yet today's.
        copies: of the configs that their user had edited.
        outdated: the user's own configs that import from inside cupdisc.
    """

    changed: bool
    copies: list[Path]
    outdated: list[Path]


def upgrade_model(folder: Path) -> Upgrade:
    """No weight changes. After an interruption, doing it again finishes it."""
    settings = Settings.read(folder)
    if (folder / "custom_networks").is_dir():
        raise CupdiscError(
            f"{folder} is an exported archive, which runs with its own code and needs no upgrade; "
            "`cupdisc export` makes a new one of it"
        )
    configs, changed = folder / "configs", False
    copies: list[Path] = []
    for shipped in sorted((SHIPPED / shipped_kind(folder) / "configs").iterdir()):
        file = configs / shipped.name
        if file.name == SETTINGS_FILE.name or _digest(file) == _digest(shipped):
            continue
        copies += filter(None, [keep_if_edited(file, shipped, configs)])
        atomic_write(file, shipped.read_bytes(), durable=True)
        changed = True
    if json.loads((folder / SETTINGS_FILE).read_bytes())["format_version"] != FORMAT_VERSION:
        settings.write(folder)
        changed = True
    return Upgrade(changed, copies, sorted(filter(names_cupdisc, configs.glob("*"))))


def keep_if_edited(config: Path, shipped: Path, configs: Path) -> Path | None:
    """Copy a config that is neither today's nor a release's into `edited/` in the folder `configs`."""
    if config.name == SETTINGS_FILE.name or _digest(config) in ("", _digest(shipped), *_RELEASED.split()):
        return None
    content = config.read_bytes()
    places = (configs / "edited" / f"{config.stem}{f'.{n}' if n else ''}{config.suffix}" for n in count())
    copy = next(place for place in places if not place.exists() or place.read_bytes() == content)
    atomic_write(copy, content, durable=True)
    return copy


def _digest(config: Path) -> str:
    """Blind to line ends and indentation, which editors and git change."""
    return hashlib.sha256(b"".join(config.read_bytes().split())).hexdigest()[:12] if config.exists() else ""
