"""The `cupdisc` command: parsing and printing only."""

import sys
import warnings
from importlib import import_module
from typing import Any

import click
import cv2
from PIL import Image

from cupdisc.core.errors import CupdiscError

# The module of each command. Only that of the command given is imported, so that it starts sooner.
_MODULES = {
    "demo": "segment",
    "segment": "segment",
    "review": "review",
    "suggest": "suggest",
    "remove": "remove",
    "measure": "measure",
    "evaluate": "evaluate",
    "adapt": "adapt",
    "label": "label",
    "export": "models",
    "upgrade": "models",
    "where": "models",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name) if name in _MODULES else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (CupdiscError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="cupdisc")
def main() -> None:
    """Outline the optic disc and cup in fundus photographs, and measure the cup-to-disc ratio.

    Research software, not a medical device.

    Exit status: 0 when no photo failed, 1 when some did, 2 for a wrong call or no photos.
    """
    cv2.setNumThreads(1)  # each core has a photo of its own
    warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # the limit here is 150 megapixels
