from pathlib import Path

import click

import racekit
from racekit.cli._options import PATH, force_option, game_option, json_option, race_option
from racekit.cli._output import print_json, print_notes
from racekit_common import counted


@click.command("adopt", short_help="Start an add-on for a race of another module.")
@click.argument("module")
@race_option
@click.option("-o", "--output", type=PATH, metavar="DIR", help="The folder for the recipe. Default: the race's id.")
@game_option
@force_option
@json_option
def command(module: str, race: str | None, output: Path | None, game: Path | None, force: bool, as_json: bool) -> None:
    """Write DIR/race.toml, a recipe that adds armour, clips, troops or heroes to a race of MODULE.

    MODULE is a module's folder, or the id of an installed one. It is only read, never changed.

    \b
    racekit adopt MyMod --race dwarf
    """
    result = racekit.adopt_race(module, race, output, game=game, force=force)
    if as_json:
        print_json(result)
        return
    click.secho(f"Wrote {result.recipe}", bold=True)
    height = f", {result.height:.2f} m tall" if result.height else ""
    size = f"{height}, at min_scale {result.min_scale:.3g}" if result.skins else ""
    bones = f"{result.bones} bones" if result.bones else "absent"
    rows = {
        "Race": f"{result.race} of {result.module}{size}",
        "Skeleton": f"{result.skeleton}, {bones}" if result.skeleton else "not known",
        "Body": ", ".join(result.meshes) or "not known",
        "XML": f"{counted(result.skins, 'skin')}, {counted(len(result.monsters), 'Monster')}",
    }
    for label, text in rows.items():
        click.echo(f"  {label:<9}{text}")
    print_notes(result.notes)
    click.echo(f'\nNext: say in the recipe what to add, then run: racekit build "{result.recipe.parent}"')
