from pathlib import Path
from typing import TYPE_CHECKING

import click

import racekit
from racekit.cli._options import PATH, bones_option, force_option, json_option
from racekit.cli._output import print_json, print_notes, print_table
from racekit_common import listed

if TYPE_CHECKING:
    from reframe import Posture


@click.command("reframe", short_help="Put any humanoid rig on the human's bones, for the Kit.")
@click.argument("rig", type=PATH)
@click.option("-o", "--output", type=PATH, metavar="OUT", help="A .fbx, .glb or .gltf. Default: RIG_reframed.fbx.")
@click.option(
    "--posture",
    type=click.Choice(["keep", "aim"]),
    default="keep",
    show_default=True,
    help="keep: a bent back stays bent in the human's clips. aim: every bone points at its child.",
)
@bones_option
@force_option
@json_option
def command(
    rig: Path, output: Path | None, posture: "Posture", bones: dict[str, str], force: bool, as_json: bool
) -> None:
    """Write RIG with the human skeleton's 28 names, order and axes, ready for the Modding Kit.

    To make a race with no Kit, use `racekit new ID --body RIG`, which does this on the way.
    """
    result = racekit.reframe_rig(rig, output, posture=posture, bones=bones, force=force)
    if as_json:
        print_json(result)
        return
    print_table(["Bone", "From", "Turn", ""], map(_row, result.bones))
    print_notes(result.notes)
    click.echo(f"\nWrote {result.output}")
    click.echo(
        f"To change a bone, pass --bone ROLE=NAME, or put this under [body] in a recipe:\n  {result.recipe_line}"
    )


def _row(bone: "racekit.MappedBone") -> list[str]:
    remarks = [f"UNSURE: {bone.doubt}"] if bone.doubt else []
    if bone.folded:
        remarks.append(f"merged: {listed(bone.folded)}")
    turn = "" if bone.turn_degrees is None else f"{bone.turn_degrees:3.0f}°"
    return [bone.role, bone.source or "(added)", turn, "; ".join(remarks)]
