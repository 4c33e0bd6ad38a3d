from pathlib import Path

import click

import racekit
from racekit.cli._bare_mesh import forward_option, joints_option, triangles_option, up_option
from racekit.cli._builds import print_build
from racekit.cli._options import bones_option, force_option, game_option, json_option, metres, race_option
from racekit.cli._output import finish_batch, print_json


@click.command("new", short_help="Start a race, and build it.")
@click.argument("id")
@click.option(
    "--body",
    metavar="FILE",
    help="A glTF, GLB, VRM, FBX or OBJ, a body.json, a package or module, or a preset such as orc.",
)
@race_option
@click.option("--height", type=metres, metavar="M", help="The body's height in metres. Default: the model's own.")
@click.option("--scale", type=float, metavar="X", help="The adult man's min_scale. The human's is 1.07.")
@click.option("--name", help="The name that players see. Default: from the id.")
@click.option("--female", is_flag=True, help="The race's soldier, and its companion, are women.")
@click.option("--companion", is_flag=True, help="Add a hero of that name, to be met in a tavern. Needs the game.")
@bones_option
@up_option
@forward_option
@joints_option
@triangles_option
@game_option
@force_option
@json_option
def command(
    id: str,
    body: str | None,
    race: str | None,
    height: float | None,
    scale: float | None,
    name: str | None,
    female: bool,
    companion: bool,
    bones: dict[str, str],
    up: str | None,
    forward: str | None,
    joints: dict[str, list[float]],
    triangles: int | None,
    game: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write ID/race.toml, and build it into the module ID/build/ID/.

    \b
    racekit new cave_troll --scale 1.9
    racekit new orc --body orc.glb --height 2.1
    racekit new aria --body aria.vrm --female --companion
    racekit new ogre --body sculpt.obj --height 2.4 --up +z
    """
    result = racekit.new_race(
        id,
        name=name,
        scale=scale,
        body=body,
        race=race,
        height=height,
        bones=bones,
        up=up,
        forward=forward,
        joints=joints,
        triangles=triangles,
        female=female,
        companion=companion,
        game=game,
        force=force,
    )
    if as_json:
        print_json(result)
    else:
        print_build(result)
    finish_batch((), result.ok)
