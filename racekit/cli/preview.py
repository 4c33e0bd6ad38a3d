from pathlib import Path

import click

import racekit
from racekit.cli._options import PATH, force_option, game_option, json_option, race_option
from racekit.cli._output import print_json
from racekit_common import counted


@click.command("preview", short_help="Write an offline page that shows a race in motion.")
@click.argument("folder", type=PATH, default=Path(), metavar="[DIR]")
@race_option
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", help="For a module: the folder to write in. Default: this one."
)
@click.option("--open", "show", is_flag=True, help="Open the page in the browser.")
@click.option("--clip", "clips", multiple=True, metavar="NAME", help="Add a clip, or an action's. * is any letters.")
@click.option("--troop", "troops", multiple=True, metavar="ID", help="Add a troop, hero or item. * is any letters.")
@game_option
@force_option
@json_option
def command(
    folder: Path,
    race: str | None,
    output: Path | None,
    show: bool,
    clips: tuple[str, ...],
    troops: tuple[str, ...],
    game: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write DIR/build/preview.html and preview.glb from the built module's files.

    It changes no module, and builds one only if there is none. Later builds keep the page up to date.
    DIR may also be any module with a race, or an installed one's id. That gives preview_RACE.html.
    """
    previews = racekit.preview_race(
        folder, race=race, output=output, game=game, force=force, clips=clips, troops=troops
    )
    if as_json:
        print_json({"previews": previews})
    for preview in () if as_json else previews:
        click.echo(f"Wrote {preview.page} and {preview.model}, with {counted(len(preview.clips), 'clip')}.")
        if preview.backup:
            click.echo(f"The old model is kept as {preview.backup}")
        for note in preview.notes:
            click.echo(f"  - {note}")
    if show:  # The first page links to the others.
        click.launch(previews[0].page.resolve().as_uri())
