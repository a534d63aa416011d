"""Python environments that hold only some of this one's packages, without downloading them again."""

import os
import subprocess
import venv
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement


def environment_with(folder, requirements):
    """The interpreter of a new environment with these packages, and those that they require."""
    venv.create(folder, symlinks=True)
    [site] = folder.glob("lib/python*/site-packages")
    seen, waiting = set(), [Requirement(each) for each in requirements]
    while waiting:
        requirement = waiting.pop()
        distribution = metadata.distribution(requirement.name)
        for extra in {"", *requirement.extras}:
            if (distribution.name, extra) not in seen:
                seen.add((distribution.name, extra))
                needs = map(Requirement, distribution.requires or ())
                waiting += [
                    need for need in needs if not need.marker or need.marker.evaluate({"extra": extra})
                ]
    for name in {name for name, _ in seen}:
        distribution = metadata.distribution(name)
        for top in {
            line.partition("/")[0].partition(",")[0] for line in distribution.read_text("RECORD").splitlines()
        }:
            if top not in ("..", "__pycache__") and not (site / top).exists():
                (site / top).symlink_to(distribution.locate_file(top))
    return folder / "bin/python"


def run(*command, cwd):
    """The output of a command that must succeed, with no model hub and none of this project on its path."""
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(Path(cwd, ".no-models"))}
    process = subprocess.run(command, cwd=cwd, env=variables, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr[-3000:]
    return process.stdout
