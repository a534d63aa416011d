"""Running a bundle's training configs from the maintainers' commands."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import click

from custom_networks.model_folder import has_checkpoint


def train(bundle: Path, configs: Sequence[str], output: Path, **overrides: object) -> None:
    """Run configs into `output`, going on from its checkpoint if it has one."""
    options = {
        "config_file": [str(bundle / "configs" / f"{config}.json") for config in configs],
        "bundle_root": str(bundle),
        "output_dir": str(output),
        "resume": has_checkpoint(output),
        **overrides,
    }
    arguments = [f"--{name}={value!r}" for name, value in options.items()]
    if subprocess.call([sys.executable, "-m", "monai.bundle", "run", *arguments]):
        raise click.ClickException(f"the run in {output} failed")
