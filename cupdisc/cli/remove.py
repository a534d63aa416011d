"""`cupdisc remove`."""

from collections.abc import Sequence
from pathlib import Path

import click

from cupdisc.cli.options import FOLDER
from cupdisc.core.errors import CupdiscError
from cupdisc.study.opening import open_results
from cupdisc.study.removal import find_rows, remove_rows
from cupdisc.study.row import Row
from cupdisc.study.views import Views

_MOST_NAMED = 10


@click.command()
@click.argument("output", metavar="OUT", type=FOLDER)
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("-y", "--yes", is_flag=True, help="Remove a person's work without asking.")
def remove(output: Path, files: tuple[str, ...], yes: bool) -> None:
    """Take photos out of OUT, with their masks, previews and history. The photos themselves stay.

    FILE is a name in the table's column file, a folder of such names, or the path of a photo or its folder.
    """
    results = open_results(output)
    Views(results).take_in()
    rows = find_rows(results, files)
    if (worked_on := [row for row in rows if row.has_persons_work]) and not yes:
        click.echo(
            f"Verdicts, outlines, notes or your own cells would be lost for: {_names(worked_on)}", err=True
        )
        try:
            click.confirm("Remove them for good?", abort=True, err=True)
        except click.Abort:
            raise CupdiscError("nothing was removed; answer y, or give --yes") from None
    remove_rows(results, rows)
    click.echo(f"Removed {len(rows)}: {_names(rows)}")
    contents = {row.source.content for row in rows} - {""}
    if copies := [row for row in results.ordered() if row.source.content in contents]:
        click.echo(f"Copies of them are still in the study: {_names(copies)}")


def _names(rows: Sequence[Row]) -> str:
    more = f" and {len(rows) - _MOST_NAMED} more" if len(rows) > _MOST_NAMED else ""
    return ", ".join(row.source.file for row in rows[:_MOST_NAMED]) + more
