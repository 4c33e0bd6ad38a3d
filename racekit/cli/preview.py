from pathlib import Path

import click

import racekit
from racekit.cli._options import PATH, force_option, game_option, json_option
from racekit.cli._output import print_json


@click.command("preview", short_help="Write an offline page that shows a race in motion.")
@click.argument("folder", type=PATH, default=Path(), metavar="[DIR]")
@click.option("--open", "show", is_flag=True, help="Open the page in the browser.")
@game_option
@force_option
@json_option
def command(folder: Path, show: bool, game: Path | None, force: bool, as_json: bool) -> None:
    """Write DIR/build/preview.html and preview.glb from the built module's files. A stale race is built first."""
    previews = racekit.preview_race(folder, game=game, force=force)
    if as_json:
        print_json({"previews": previews})
    for preview in previews:
        if not as_json:
            click.echo(f"Wrote {preview.page} and {preview.model}, with {len(preview.clips)} clips.")
            if preview.backup:
                click.echo(f"The old model is kept as {preview.backup}")
        if show:
            click.launch(preview.page.resolve().as_uri())
