"""An archive of a model for MONAI's model zoo, which works where cupdisc is not installed."""

import hashlib
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterator
from pathlib import Path

import torch
import yaml
from monai.data import save_net_with_metadata

from cupdisc.core.atomic import atomic_write
from cupdisc.core.errors import CupdiscError
from cupdisc.inference.bundle_configs import trained_network
from cupdisc.inference.model_folder import SHIPPED, shipped_kind
from cupdisc.inference.settings import SETTINGS_FILE

_PACKAGES = Path(__file__).parents[2]
_CODE = ("cupdisc/**/*.py", "cupdisc/**/templates/*", "cupdisc/**/page/*", "custom_networks/**/*.py")
_MOMENT = (2020, 1, 1, 0, 0, 0)  # the same model gives the same archive


def export_model(folder: Path, output: Path, name: str, *, overwrite: bool = False) -> Path:
    """Write `output/<name>_v<version>.zip`, which unpacks to `<name>/`."""
    _check_name(name)
    shipped = SHIPPED / shipped_kind(folder)
    metadata = _metadata(folder, shipped)
    file = output / f"{name}_v{metadata['version']}.zip"
    content = _zipped({f"{name}/{path}": data for path, data in _files(folder, shipped, metadata)})
    if file.exists() and not overwrite and file.read_bytes() != content:
        raise CupdiscError(f"{file} holds another model; give another folder, or replace it with --overwrite")
    atomic_write(file, content)
    return file


def export_for_pull_request(
    folder: Path, output: Path, name: str, *, url: str, overwrite: bool = False
) -> list[Path]:
    """Write `output/models/<name>/` for the zoo, and `output/upload/` with what `url` must serve."""
    _check_name(name)
    if not re.match(r"(https?|file)://", url):
        raise CupdiscError(
            f"{url} is no address; give the folder's that will serve the weights, with https://"
        )
    shipped, bundle, upload = SHIPPED / shipped_kind(folder), output / "models" / name, output / "upload"
    metadata, files, large = _metadata(folder, shipped), {}, []
    for path, data in _files(folder, shipped, metadata):
        if path.startswith("models/"):
            file = upload / f"{name}_v{metadata['version']}_{Path(path).name}"
            files[file], address = data, f"{url.rstrip('/')}/{file.name}"
            large.append(
                {
                    "path": path,
                    "url": address,
                    "hash_val": hashlib.sha256(data).hexdigest(),
                    "hash_type": "sha256",
                }
            )
        else:  # the zoo's hooks want JSON in this form
            files[bundle / path] = _pretty(json.loads(data)) if path.endswith(".json") else data
    files[bundle / "large_files.yml"] = yaml.safe_dump({"large_files": large}, sort_keys=False).encode()
    for file, data in files.items():
        if file.exists() and not overwrite and file.read_bytes() != data:
            raise CupdiscError(
                f"{file} is another model's; give another folder, or replace it with --overwrite"
            )
    for file, data in files.items():
        atomic_write(file, data)
    return [bundle, upload]


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w.-]*", name, re.ASCII):
        raise CupdiscError(f"a bundle cannot be called {name!r}; give --name, of letters, digits, _ and -")


def _pretty(value: object) -> bytes:
    return json.dumps(value, indent=4).encode() + b"\n"


def _files(folder: Path, shipped: Path, metadata: dict) -> Iterator[tuple[str, bytes]]:
    """Only files that are known by name, so that nothing else in a user's folder is passed on.

    The configs are today's, which suit the code beside them.
    """
    own = [SETTINGS_FILE, Path("LICENSE"), Path("docs/data_license.txt")]
    own += [file.relative_to(shipped) for file in sorted(shipped.glob("models/*"))]
    for path in own:
        if (folder / path).is_file():
            yield path.as_posix(), (folder / path).read_bytes()
        elif path.stem not in ("gvae", "fovea", "quality"):  # which a plain run lacks, and a folder of 0.6.0
            raise CupdiscError(f"{folder} is not a whole model: it has no {path}")
    for file in [
        *sorted(shipped.glob("configs/*")),
        *(shipped.glob("docs/*.jpg") if folder == shipped else ()),
    ]:
        if file.name not in (SETTINGS_FILE.name, "metadata.json"):
            yield file.relative_to(shipped).as_posix(), file.read_bytes()
    for file in sorted(file for pattern in _CODE for file in _PACKAGES.glob(pattern)):
        yield file.relative_to(_PACKAGES).as_posix(), file.read_bytes()
    yield "configs/metadata.json", _pretty(metadata)
    yield "docs/README.md", _card(folder, shipped).encode()
    yield "models/model.ts", _torchscript(folder, metadata)


def _metadata(folder: Path, shipped: Path) -> dict:
    metadata = json.loads((shipped / "configs/metadata.json").read_bytes())
    if folder != shipped:
        metadata["name"] += ", trained by a user"
        metadata["data_source"] = (
            "Its maker's own data. The networks that it started from: " + metadata["data_source"]
        )
        metadata["changelog"] = {metadata["version"]: f"Trained or adapted from {shipped.name}"}
    return metadata


def _card(folder: Path, shipped: Path) -> str:
    card, shipped_card = ((each / "docs/README.md").read_text(encoding="utf-8") for each in (folder, shipped))
    if folder == shipped:
        return card
    sections = {
        section.partition("\n")[0]: section for section in re.split(r"^## ", shipped_card, flags=re.M)
    }
    return (
        f"{card}\n## {sections['Use']}"
        f"# The shipped `{shipped.name}`\n\n"
        "These figures and limits were measured on that model, not on this one.\n\n"
        + "".join(f"## {sections[title]}" for title in ("Accuracy", "Limits", "Reference"))
    )


def _torchscript(folder: Path, metadata: dict) -> bytes:
    content = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FutureWarning)
        save_net_with_metadata(torch.jit.script(trained_network(folder)), content, meta_values=metadata)
    # Its debugging records hold the paths of the source files on this machine.
    with zipfile.ZipFile(content) as archive:
        parts = {name: archive.read(name) for name in archive.namelist() if not name.endswith(".debug_pkl")}
    return _zipped({name: data for name, data in parts.items() if not name.endswith("serialization_id")})


def _zipped(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, _MOMENT)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED if len(data) < 2**20 else zipfile.ZIP_STORED)
    return content.getvalue()
