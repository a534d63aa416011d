"""The options that the maintainers' commands share."""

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
tables_option = click.option(
    "--tables",
    default="runs/beal_tables",
    show_default=True,
    type=click.Path(path_type=Path),
    help="The runs of scripts/beal_table.py. Those that are needed and missing are trained.",
)
