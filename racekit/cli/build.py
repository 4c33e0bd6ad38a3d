import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import click

import racekit
from racekit.cli._builds import print_build
from racekit.cli._options import PATH, force_option, game_option, json_option
from racekit.cli._output import finish_batch, print_json, progress_bar
from racekit_common import RacekitError


@click.command("build", short_help="Build recipes into modules, and audit them.")
@click.argument("folders", nargs=-1, type=PATH, metavar="[DIR]...")
@click.option("--zip", "archive", is_flag=True, help="Also write the archive that mod sites expect.")
@click.option("--watch", is_flag=True, help="Build and preview again each time that you save a file. Ctrl+C stops it.")
@game_option
@force_option
@json_option
def command(
    folders: tuple[Path, ...], archive: bool, watch: bool, game: Path | None, force: bool, as_json: bool
) -> None:
    """Build each DIR/race.toml into the module DIR/build/ID/, unless nothing has changed.

    A DIR may also contain many races' folders. The default is this folder.
    """
    if watch:
        _watch(folders or (Path(),), archive, game, force, as_json)
        return
    with progress_bar("Building") as progress:
        batch = racekit.build_races(folders or ["."], game=game, archive=archive, force=force, progress=progress)
    _report(batch, as_json)


def _watch(folders: tuple[Path, ...], archive: bool, game: Path | None, force: bool, as_json: bool) -> None:
    for folder in folders:
        if not folder.exists():
            raise RacekitError(f"There is no folder {folder}.", "Name a race's folder.")
    told: set[str] = set()
    with suppress(KeyboardInterrupt):
        for batch in racekit.watch_races(folders, game=game, archive=archive, force=force):
            with suppress(SystemExit):  # The next save may fix it.
                _report(batch, as_json, told)
            told = {note for build in batch.builds for note in build.all_notes} or told
            pages = (race.preview.with_suffix(".html") for build in batch.builds for race in build.races)
            page = next((f" Reload {page} to see it." for page in pages if page.exists()), "")
            click.echo(f"\n[{time.strftime('%H:%M:%S')}]{page} Waiting for a change. Press Ctrl+C to stop.\n", err=True)


def _report(batch: "racekit.BuildBatch", as_json: bool, told: Collection[str] = ()) -> None:
    if as_json:
        print_json(batch)
    else:
        for build in batch.builds:
            print_build(build, len(batch.builds) > 1, told)
    finish_batch(batch.failures, batch.ok)
