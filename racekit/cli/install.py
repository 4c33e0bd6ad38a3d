from pathlib import Path

import click

import racekit
from racekit.cli._installs import finish_install
from racekit.cli._options import PATH, dry_run_option, force_option, game_option, json_option
from racekit.cli._output import progress_bar


@click.command("install", short_help="Build, audit and put races into the game.")
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--drop", multiple=True, metavar="RACE", help="Let this race, which no recipe makes now, leave the game.")
@game_option
@dry_run_option
@force_option
@json_option
def command(
    folders: tuple[Path, ...], drop: tuple[str, ...], game: Path | None, dry_run: bool, force: bool, as_json: bool
) -> None:
    """Put each DIR's module into the game's Modules folder.

    It is built if it is stale, and audited against the game and its other mods. An error refuses it.
    Files that you added there are kept. An edit that it would undo stops it, unless --force keeps a backup.
    """
    with progress_bar("Building") as progress:
        batch = racekit.install_races(
            folders or ["."], game=game, dry_run=dry_run, force=force, drop=drop, progress=progress
        )
    finish_install(batch, as_json)
