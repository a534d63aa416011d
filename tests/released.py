"""The code of released versions, from this repository's history, to make what their users have stored."""

import io
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from isolated import run

CHECKOUT = Path(__file__).parents[1]
COMMITS = {"0.6.0": "adf58b0"}


def unpack(version, folder):
    paths = ["cupdisc", "custom_networks", "bundles"]
    command = ["git", "archive", "--format=zip", "-0", COMMITS[version], *paths]
    archive = subprocess.run(command, cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {version}")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return folder


def run_released(code, *arguments):
    """Python, in a folder from `unpack`, whose packages then come before the installed ones."""
    return run(sys.executable, *map(str, arguments), cwd=code)
