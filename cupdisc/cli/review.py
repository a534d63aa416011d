"""`cupdisc review`."""

from pathlib import Path

import click

from cupdisc.cli.options import FOLDER
from cupdisc.core.paths import printable
from cupdisc.review.relocation import relocate
from cupdisc.study.audit import draw_audit
from cupdisc.study.methods import about_audit
from cupdisc.study.opening import open_results
from cupdisc.study.summaries import Summaries


@click.command()
@click.argument("output", metavar="OUT", type=FOLDER)
@click.option(
    "--port", type=click.IntRange(0, 65535), help="0 takes a free one.  [default: 8642, if it is free]"
)
@click.option("--no-browser", is_flag=True, help="Only print the address, as for an SSH tunnel.")
@click.option("--grader", default="", metavar="NAME", help="Stored with each of your changes.")
@click.option(
    "--photos",
    type=click.Path(exists=True, path_type=Path),
    help="Where the photos are now, if they have moved.",
)
@click.option(
    "--audit",
    type=click.IntRange(1, 10_000),
    metavar="N",
    help="Outline a random sample of N photos from nothing, to measure agreement. They never train a model.",
)
def review(
    output: Path, audit: int | None, port: int | None, no_browser: bool, grader: str, photos: Path | None
) -> None:
    """Accept, reject and correct the outlines in OUT, in your browser.

    Each change is stored at once, and the masks and the table follow.
    """
    results = open_results(output)
    if photos:
        click.echo(f"Photos found there: {relocate(results, photos)}", err=True)
    if audit:
        draw_audit(results, audit)

    from cupdisc.review.server import serve_review  # only now, so that --help is quick

    def say(address: str) -> None:
        click.echo(f"Review at {address}")
        click.echo("Each change is saved at once. Stop with Ctrl+C.", err=True)

    serve_review(
        results,
        port=port,
        grader=printable(grader.strip()),
        audit=bool(audit),
        browser=not no_browser,
        say=say,
    )
    if audit:
        summaries = Summaries(results)
        click.echo(about_audit(len(summaries.audited), summaries.agreements), err=True)
