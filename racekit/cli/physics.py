"""racekit physics"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from racekit.cli._options import PATH, force_option, game_option, json_option
from racekit.cli._output import print_json, print_notes

if TYPE_CHECKING:
    from racekit.api.physics import PhysicsReport


@click.command("physics", short_help="Add physics to a skeleton that the Kit imported.")
@click.argument("package", type=PATH)
@click.option("--body", type=PATH, metavar="FILE", help="The body, as FBX or glTF. Default: the package's own meshes.")
@click.option("--donor", type=PATH, metavar="PACKAGE", help="Whose physics to copy. Default: the game's human.")
@click.option("-o", "--output", type=PATH, metavar="OUT", help="Write here. Default: in place, keeping a backup.")
@click.option("--skeleton", metavar="NAME", help="Which one, if the package has several.")
@click.option("--scale", "agent_scale", default=1.0, metavar="S", help="How much its skins enlarge it in the game.")
@click.option("--dry-run", is_flag=True, help="Report, and write nothing.")
@game_option
@force_option
@json_option
def command(package: Path, as_json: bool, **options: Any) -> None:
    """Give a Kit-imported skeleton the human's bodies and joints, with hit capsules fitted to its meshes.

    The bones need the human's names, and may have any axes. Run it again after each re-import, which empties the
    physics. A race from `racekit build` does not need it.
    """
    from racekit.api.physics import fill_physics

    report = fill_physics(package, **options)
    if as_json:
        print_json(report)
    else:
        _print(report)


def _print(report: "PhysicsReport") -> None:
    hit = sum(bone.hit_radius is not None for bone in report.bones)
    ragdoll = sum(bone.ragdoll_radius is not None for bone in report.bones)
    click.echo(f"{report.skeleton}: {hit} hit capsules, {ragdoll} ragdoll capsules and {report.joints} joints.")
    click.echo(f"  Donor:   {report.donor}")
    click.echo(f"  Meshes:  {', '.join(report.meshes)}")
    click.echo(f"  Before:  {report.before.summary()}")
    click.echo(f"  After:   {report.after.summary()}")
    click.echo(f"Wrote {report.written}" if report.written else "Nothing was written.")
    if report.backup:
        click.echo(f"The old package is kept as {report.backup}")
    print_notes(report.notes)
