from pathlib import Path

import click

import racekit
from racekit.cli._bare_mesh import forward_option, joints_option, triangles_option, up_option
from racekit.cli._options import PATH, force_option, json_option
from racekit.cli._output import print_json, print_notes


@click.command("rig", short_help="Rig a bare mesh on the human's bones.")
@click.argument("mesh", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="OUT", help="A .fbx, .glb or .gltf. Default: MESH_rigged.fbx.")
@up_option
@forward_option
@joints_option
@triangles_option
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
