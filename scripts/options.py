"""The option that the maintainers' commands share."""

from pathlib import Path

import click

data_option = click.option(
    "--data",
    envvar="CUPDISC_DATA",
    show_envvar=True,
    required=True,
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The research data, laid out as in docs/development.md.",
)
