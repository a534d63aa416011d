"""The commands on model folders: `export`, `upgrade` and `where`."""

from pathlib import Path

import click

from cupdisc.cli.options import FOLDER
from cupdisc.inference.model import load_model
from cupdisc.inference.model_folder import find_model, shipped_names
from cupdisc.label_app.launch import APP
from cupdisc.training.upgrade import upgrade_model


@click.command()
@click.argument("model", metavar="NAME_OR_DIR")
@click.option("-o", "--output", required=True, type=FOLDER, metavar="DIR", help="Folder for the archive.")
@click.option("--name", help="The bundle's name.  [default: its folder's]")
@click.option("--overwrite", is_flag=True, help="Replace an archive of another model with this name.")
@click.option(
    "--weights-url",
    metavar="URL",
    help="Write a folder for a pull request to the zoo instead. You serve its weights from this address.",
)
def export(model: str, output: Path, name: str | None, weights_url: str | None, overwrite: bool) -> None:
    """Write a model as an archive for MONAI's model zoo, with all the code that it needs."""
    folder = find_model(model)
    load_model(folder)

    from cupdisc.training.export import export_for_pull_request, export_model  # MONAI is slow to import

    name = name or folder.name
    if weights_url:
        bundle, upload = export_for_pull_request(folder, output, name, url=weights_url, overwrite=overwrite)
        click.echo(f"For the pull request: {click.format_filename(bundle)}")
        click.echo(f"To serve from {weights_url}: the files in {click.format_filename(upload)}")
    else:
        click.echo(click.format_filename(export_model(folder, output, name, overwrite=overwrite)))


@click.command()
@click.argument("model_dir", type=click.Path(path_type=Path))
def upgrade(model_dir: Path) -> None:
    """Give a model folder of an earlier release today's configs, for `python -m monai.bundle run`.

    No weight changes, and a copy is kept of each config that you edited. --model needs no upgrade.
    """
    done, name = upgrade_model(model_dir), click.format_filename
    click.echo(f"{name(model_dir)} {'now' if done.changed else 'already'} has today's configs.")
    for copy in done.copies:
        click.echo(f"Kept a copy of a config that you had edited: {name(copy)}. Make its changes again.")
    for config in done.outdated:
        click.echo(f"Left as it is: {name(config)}. It imports from cupdisc; use custom_networks instead.")


@click.command()
@click.argument("name", type=click.Choice([*shipped_names(), APP.name]))
def where(name: str) -> None:
    """Print the folder of a shipped bundle, or of the MONAI Label app."""
    click.echo(click.format_filename(APP if name == APP.name else find_model(name)))
