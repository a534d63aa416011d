"""Mending two faults of `python -m monai.bundle run`: it accepts mistyped overrides, and buries errors."""

import difflib
import inspect
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType

from fire.parser import DefaultParseValue
from monai.bundle import ConfigParser, run

from cupdisc.core.errors import CupdiscError, user_error_in
from cupdisc.core.paths import as_paths
from cupdisc.inference.migration import names_cupdisc

_PYTHON_SPELLINGS = {"false": "False", "null": "None"}


def guard() -> None:
    """If this process is `python -m monai.bundle run`, check its overrides and make its errors readable."""
    if Path(sys.argv[0]).parts[-3:] == ("monai", "bundle", "__main__.py") and sys.argv[1:2] == ["run"]:
        sys.excepthook = _report
        check_overrides(sys.argv[2:])


def _report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    """Print a message meant for the user by itself."""
    if cause := user_error_in(error):
        print(f"Error: {cause}", file=sys.stderr)
        sys.exit(2)
    sys.__excepthook__(kind, error, traceback)


def check_overrides(arguments: Sequence[str]) -> None:
    """Refuse an option that is neither one of `run` nor an id in its config files."""
    options = {}
    for argument, following in zip(arguments, [*arguments[1:], ""], strict=True):
        if argument.startswith("--"):
            name, _, value = argument[2:].partition("=")
            options[name.replace("-", "_")] = value or following
    if "config_file" not in options:
        return
    files = DefaultParseValue(options["config_file"])
    for file in filter(names_cupdisc, as_paths(files)):
        raise CupdiscError(f"{file} is of an earlier release; run: cupdisc upgrade {file.parents[1]}")
    config = ConfigParser(ConfigParser.load_config_files(files))
    own_options = inspect.signature(run).parameters
    for name, value in options.items():
        if value in _PYTHON_SPELLINGS:
            raise CupdiscError(
                f"write --{name} {_PYTHON_SPELLINGS[value]}, since {value} would be taken as text"
            )
        *parents, _ = re.split("#|::", name)
        # A component checks its own arguments, and has some that the config does not name.
        in_component = parents and "::".join([*parents, "_target_"]) in config
        in_settings = parents[:1] == ["settings_changes"] and "::".join(parents) in config  # so do they
        if name not in own_options and name not in config and not in_component and not in_settings:
            guesses = difflib.get_close_matches(name, [*config.get(), *own_options], n=1)
            hint = f"; did you mean --{guesses[0]}?" if guesses else ""
            raise CupdiscError(f"--{name} is not a setting of this config{hint}")
