from pathlib import Path

import click

import racekit
from racekit.cli._installs import finish_install
from racekit.cli._options import dry_run_option, force_option, game_option, json_option


@click.command("uninstall", short_help="Take races out of the game.")
@click.argument("modules", nargs=-1, required=True, metavar="ID...")
@game_option
@dry_run_option
@force_option
@json_option
def command(modules: tuple[str, ...], game: Path | None, dry_run: bool, force: bool, as_json: bool) -> None:
    """Remove the files that racekit installed for each module ID.

    Files that you added are kept. If you edited one of racekit's files, it stops. --force makes a backup and goes on.
    """
    finish_install(racekit.uninstall_races(modules, game=game, dry_run=dry_run, force=force), as_json)
