from pathlib import Path
from typing import TYPE_CHECKING

import click

from racekit.cli._options import PATH, bone_pairs, bones_option, force_option, game_option, json_option, race_option
from racekit.cli._output import print_json, print_notes, print_table, progress_bar

if TYPE_CHECKING:
    from retarget import ClipReport

_COLUMNS = ["Clip", "Frames", "Foot error", "Slide", "Under ground", "Jump", "Stride", "Hover", "Sunk", "Lean", "Twist"]


@click.command("retarget", short_help="Retarget clips from any humanoid onto any other.")
@click.argument("clips", metavar="CLIP...", nargs=-1, required=True, type=PATH)
@click.option(
    "--to", required=True, type=PATH, metavar="RIG", help="A model, a package, a race's folder, a module, or: human."
)
@race_option
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", help="A folder, or one .fbx, .glb or .gltf. Default: RIG_clips/."
)
@click.option("--only", multiple=True, metavar="NAME", help='Take only the clips of this name or pattern: "Walk*".')
@click.option("--stance", metavar="NAME", help="A clip whose first frame is the source's neutral posture.")
@click.option("--skeleton", metavar="NAME", help="Which skeleton, when RIG is a package of several.")
@bones_option
@click.option(
    "--source-bone", "source_bones", multiple=True, callback=bone_pairs, metavar="ROLE=NAME", help="The same, for CLIP."
)
@click.option(
    "--rest-frame/--no-rest-frame",
    default=None,
    help="Begin with the rest pose, as the Kit needs. Default: in a folder, and in an FBX on the game's bones.",
)
@game_option
@force_option
@json_option
def command(
    clips: tuple[Path, ...],
    to: Path,
    race: str | None,
    output: Path | None,
    only: tuple[str, ...],
    stance: str | None,
    skeleton: str | None,
    bones: dict[str, str],
    source_bones: dict[str, str],
    rest_frame: bool | None,
    game: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Write the clips of FBX, glTF, BVH or package files, or of a folder of them, onto RIG.

    Planted feet stay planted and out of the ground, and two hands stay on one weapon. To put clips
    into a race, list them under [clips] in its recipe, which does this on the way.
    """
    from racekit.api.retarget import retarget_clips

    with progress_bar("Writing clips") as progress:
        result = retarget_clips(
            clips,
            to,
            output,
            race=race,
            game=game,
            only=only,
            bones=bones,
            source_bones=source_bones,
            skeleton=skeleton,
            stance=stance,
            rest_frame=rest_frame,
            force=force,
            progress=progress,
        )
    if as_json:
        print_json(result)
    else:
        written = [clip for clip in result.clips if not clip.error]
        print_table(_COLUMNS, map(_row, written))
        print_notes([*(f"{clip.name}: {note}" for clip in written for note in clip.notes), *result.notes])
        for clip in result.failed:
            click.echo(f"\nLeft out {clip.name}: {clip.error}", err=True)
        click.echo(f"\nWrote {len(written)} of {len(result.clips)} clips to {result.output}")
        if written[0].first_frame:
            click.echo("Frame 0 is the rest pose. In the Kit, set Source 1 to 1 and Source 2 to Frames.")
    if result.failed:
        raise SystemExit(1)


def _row(clip: "ClipReport") -> list[object]:
    if (measures := clip.measures) is None:
        return [clip.name, clip.frames]
    feet = measures.feet
    lengths = [f"{1000 * m:.1f} mm" for m in (feet.error, feet.slide, feet.penetration)] if feet else [""] * 3
    stride, hover = (f"{feet.stride:.3f} m", f"{1000 * feet.hover:.0f} mm") if feet else ("", "")
    jump, lean, twist = (f"{degrees:.0f}°" for degrees in (measures.jump, measures.lean, measures.twist))
    return [clip.name, clip.frames, *lengths, jump, stride, hover, f"{1000 * measures.sunk:.0f} mm", lean, twist]
