from pathlib import Path

import click

import racekit
from racekit.cli._builds import print_build
from racekit.cli._options import PATH, force_option, game_option, json_option
from racekit.cli._output import finish_batch, print_json, progress_bar


@click.command("build", short_help="Build recipes into modules, and audit them.")
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--zip", "archive", is_flag=True, help="Also write the archive that mod sites expect.")
@game_option
@force_option
@json_option
def command(folders: tuple[Path, ...], archive: bool, game: Path | None, force: bool, as_json: bool) -> None:
    """Build each DIR/race.toml into the module DIR/build/ID/, unless nothing has changed.

    A DIR may also contain many races' folders. The default is this folder.
    """
    with progress_bar("Building") as progress:
        batch = racekit.build_races(folders or ["."], game=game, archive=archive, force=force, progress=progress)
    if as_json:
        print_json(batch)
    else:
        for build in batch.builds:
            print_build(build, brief=len(batch.builds) > 1)
    finish_batch(batch.failures, batch.ok)
