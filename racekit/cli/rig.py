from pathlib import Path

import click

import racekit
from racekit.cli._options import PATH, force_option, json_option
from racekit.cli._output import print_json, print_notes


def _joints(context: click.Context, parameter: click.Parameter, words: tuple[str, ...]) -> dict[str, list[float]]:
    joints = {}
    for word in words:
        name, _, place = word.partition("=")
        try:
            joints[name.strip()] = [float(number) for number in place.strip(" []").split(",")]
        except ValueError:
            raise click.BadParameter(f'"{word}" is not like l_hand=0.7,1.4,0') from None
    return joints


@click.command("rig", short_help="Rig a bare mesh on the human's bones.")
@click.argument("mesh", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="OUT", help="A .fbx, .glb or .gltf. Default: MESH_rigged.fbx.")
@click.option("--up", metavar="AXIS", help="The file's axis that points up, such as +z. Default: it is found.")
@click.option("--forward", metavar="AXIS", help="The axis that the body faces, such as -y. Default: it is found.")
@click.option("--joint", "joints", metavar="NAME=X,Y,Z", multiple=True, callback=_joints, help="Set one joint.")
@click.option("--triangles", type=int, metavar="N", help="Simplify to about this many. Default: 30,000 if it is dense.")
@force_option
@json_option
def command(
    mesh: Path,
    output: Path | None,
    up: str | None,
    forward: str | None,
    joints: dict[str, list[float]],
    triangles: int | None,
    force: bool,
    as_json: bool,
) -> None:
    """Give MESH, a biped in a T or an A pose, a skeleton and weights. It may be OBJ, glTF or FBX.

    To make a race of it, use `racekit new ID --body MESH`, which does this on the way.
    """
    result = racekit.rig_mesh(mesh, output, up=up, forward=forward, joints=joints, triangles=triangles, force=force)
    if as_json:
        print_json(result)
        return
    click.echo("What was found, as it would stand under [body] in a recipe:")
    click.echo("\n".join(f"  {line}" for line in result.recipe_lines))
    print_notes(result.notes)
    click.echo(f"\nWrote {result.output}, with {result.triangles:,} triangles")
