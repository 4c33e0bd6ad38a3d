from pathlib import Path

import click

import racekit
from racekit.cli._installs import finish_install
from racekit.cli._options import PATH, dry_run_option, force_option, game_option, json_option
from racekit.cli._output import progress_bar


@click.command("install", short_help="Build, audit and put races into the game.")
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--drop", multiple=True, metavar="RACE", help="Remove this race, which no recipe makes any more.")
@game_option
@dry_run_option
@force_option
@json_option
def command(
    folders: tuple[Path, ...], drop: tuple[str, ...], game: Path | None, dry_run: bool, force: bool, as_json: bool
) -> None:
    """Put each DIR's module into the game's Modules folder.

    It is built if it is out of date, and checked against the game and its other mods. An error stops the install.
    Files that you added are kept. If an edit of yours would be lost, it stops. --force makes a backup and goes on.
    """
    with progress_bar("Building") as progress:
        batch = racekit.install_races(
            folders or ["."], game=game, dry_run=dry_run, force=force, drop=drop, progress=progress
        )
    finish_install(batch, as_json)
