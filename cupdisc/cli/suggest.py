"""`cupdisc suggest`."""

from pathlib import Path

import click

from cupdisc.cli.options import FOLDER, names_option
from cupdisc.io.name_pattern import NamePattern
from cupdisc.io.tables import cells_of
from cupdisc.study import suggestions
from cupdisc.study.opening import open_results
from cupdisc.study.views import Views


@click.command()
@click.argument("output", metavar="OUT", type=FOLDER)
@click.option(
    "-n",
    "--count",
    default=suggestions.ROUND,
    show_default=True,
    type=click.IntRange(1, 1000),
    help="How many.",
)
@names_option
def suggest(output: Path, count: int, names: NamePattern | None) -> None:
    """Name the photos in OUT whose corrected outlines would teach `cupdisc adapt` most.

    They are gradable, of different patients where those are known, and span the range of cups.
    Once some have a verdict, the next fill the gaps that those leave.
    """
    results = open_results(output)
    Views(results).take_in()
    rows = suggestions.suggest(results, count, names=names)
    for row in rows:
        click.echo(cells_of(["file"], {"file": row.source.file})[0])
    if len(rows) < count:
        click.echo(f"Photos that are ok and have no verdict yet: only {len(rows)}", err=True)
