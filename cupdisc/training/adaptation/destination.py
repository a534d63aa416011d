"""Where an adapted model goes. It appears there whole or not at all."""

import json
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from cupdisc.core.errors import CupdiscError
from cupdisc.inference.lineage import LINEAGE
from cupdisc.inference.model import Model
from cupdisc.inference.model_folder import FINDINGS, SHIPPED, copy_bundle, shipped_kind
from cupdisc.inference.settings import SETTINGS_FILE
from cupdisc.training.adaptation.lineage import START, write_lineage
from cupdisc.training.adaptation.request import Request
from cupdisc.training.upgrade import keep_if_edited

_CARD = """# A model adapted with cupdisc

```
{text}
```

The figures of the model that it started from do not hold for this one: measure it with `cupdisc evaluate`
on outlines that it has not learned from.

This is research software and not a medical device. See `data_license.txt` for the terms of the weights.
"""

# What a model folder may hold that a new model does not replace by name.
_MODEL_PARTS = (
    *("models/disc.pt", "models/disc.onnx", "models/gvae.pt", "models/model.ts", "docs/example.jpg"),
    *("checkpoints/last.pt", "checkpoints/kept.pt", "checkpoints/gvae.pt", "logs/*events.out.tfevents.*"),
    *("models/fovea.pt", "models/fovea.onnx", "models/quality.pt", "models/quality.onnx", LINEAGE, START),
)


class Destination:
    """
    Attributes:
        work: holds the runs until the model is in place. The same request goes on from them.
        page: shows photos and their names, so it lies beside the model, which people pass on.
    """

    def __init__(self, output: Path, request: Request, *, overwrite: bool = False, page: bool = True) -> None:
        self.folder = output.resolve()
        self.overwrite, self._start = overwrite, request.start
        for model in (request.model, SHIPPED):
            if self.folder.is_relative_to(model.resolve()):
                raise CupdiscError(
                    f"{output} would change a shipped model or the one to start from; give another folder"
                )
        self._check_free()
        if any(file.resolve().is_relative_to(self.folder) for file in request.files()):
            raise CupdiscError(f"{output} holds files that this run reads; give another folder")
        self.work = self.folder.with_name(f".{self.folder.name}.adapting")
        self.page = self.folder.with_name(f"{self.folder.name}.adaptation.html") if page else None
        self._mark = self.work / request.fingerprint()

    def open(self) -> bool:
        """Make `work`. Returns whether it holds an interrupted run of the same request."""
        if self._mark.is_file():
            return True
        if self.work.exists():
            shutil.rmtree(self.work)
        self.work.mkdir(parents=True)
        self._mark.touch()
        return False

    def finish(self, model: Model, text: str, plots: Mapping[str, str], *, taught_by: Sequence[Path]) -> None:
        """Put the starting model there, with the network and the settings of `model`, and today's configs."""
        bundle, start = self.work / "bundle", self._start
        shutil.rmtree(bundle, ignore_errors=True)
        configs, card = SHIPPED / shipped_kind(start) / "configs", _CARD.format(text=text)
        copy_bundle(start, bundle, configs=configs, settings=model.settings, card=card)
        for file in model.folder.glob("models/model.*"):
            shutil.copyfile(file, bundle / "models" / file.name)
        (bundle / FINDINGS).write_text(json.dumps({"text": text, "plots": plots}))
        write_lineage(bundle, start, taught_by)
        self._check_free()  # again, since minutes have passed
        if self.folder.exists():
            self._carry_over(bundle)
            self.folder.rename(self.work / "replaced")
        bundle.rename(self.folder)
        shutil.rmtree(self.work)

    def _carry_over(self, bundle: Path) -> None:
        """Copy all from the model to be replaced that is not that model: its user's files, and edits."""

        def of_the_model(folder: str, names: list[str]) -> list[str]:
            paths = {name: Path(folder, name).relative_to(self.folder) for name in names}
            return [
                name
                for name, path in paths.items()
                if (bundle / path).is_file() or any(fnmatch(path.as_posix(), part) for part in _MODEL_PARTS)
            ]

        shutil.copytree(self.folder, bundle, symlinks=True, ignore=of_the_model, dirs_exist_ok=True)
        for config in (SHIPPED / shipped_kind(self.folder) / "configs").iterdir():
            keep_if_edited(self.folder / "configs" / config.name, config, bundle / "configs")
        for folder in (bundle / "checkpoints", bundle / "logs"):
            with suppress(OSError):  # unless it holds a file of the user's
                folder.rmdir()

    def _check_free(self) -> None:
        if not self.folder.exists() or not any(self.folder.iterdir()):
            return
        if not (self.folder / SETTINGS_FILE).is_file():
            raise CupdiscError(f"{self.folder} is not empty, and is no model; give another folder")
        if not self.overwrite:
            raise CupdiscError(
                f"{self.folder} holds a model; give another folder, or replace it with --overwrite"
            )
