"""`racekit morphs`: face and hand channels in a model file, for the Modding Kit."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from racekit.cli._options import PATH, bones_option, force_option, game_option, json_option
from racekit.cli._output import print_json, print_notes, print_table

if TYPE_CHECKING:
    from morphs.model_keys import ChannelsAdded


@click.group("morphs", short_help="Add or count face and hand channels, for the Kit.")
def command() -> None:
    """Add or count the face and hand channels of a model, for the Kit."""


def _adding_options(function: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.argument("model", metavar="FILE", type=PATH),
        click.option("-o", "--output", type=PATH, metavar="OUT", help="Default: FILE_face or FILE_hands, beside it."),
        click.option("--mesh", "meshes", multiple=True, metavar="NAME", help="Add keys to this mesh. Repeat for more."),
        click.option("--unchanged", is_flag=True, help="Add channels that move nothing."),
        click.option("--replace-keys", is_flag=True, help="Leave out its own keys, once channels are made from them."),
        click.option(
            "--donor", type=PATH, metavar="FILE", help="A model or package to borrow from. Default: Native's."
        ),
        bones_option,
        game_option,
        force_option,
        json_option,
    )
    for option in reversed(options):
        function = option(function)
    return function


def _key_pairs(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter('write the channel, "=" and the model\'s key, such as jaw_drop=MouthOpen')
    return dict(pair.split("=", 1) for pair in pairs)


@command.command(short_help="Give a head the 101 face channels.")
@_adding_options
@click.option(
    "--key", "shape_keys", multiple=True, callback=_key_pairs, metavar="CHANNEL=KEY", help="Make a channel from a key."
)
def face(as_json: bool, **options: Any) -> None:
    """Copy an FBX or glTF, with the game's 101 face channels as shape keys on its head. All else stays as it is.

    To make a race with no Kit, set layout = "parts" in its recipe, which does this on the way.
    """
    from racekit.api.morphs import add_face_channels

    _print_added(add_face_channels(**options), as_json)


@command.command(short_help="Give hands the 26 grip channels.")
@_adding_options
def hands(as_json: bool, **options: Any) -> None:
    """Copy an FBX or glTF, with the game's 26 hand channels as shape keys on its hands. All else stays as it is."""
    from racekit.api.morphs import add_hand_channels

    _print_added(add_hand_channels(**options), as_json)


def _print_added(result: "ChannelsAdded", as_json: bool) -> None:
    if as_json:
        print_json(result)
        return
    if result.channels:
        has_ranges = any(channel.key_range for channel in result.channels)
        rows = (
            (
                c.frame,
                c.name,
                f"{c.millimetres:5.1f} mm",
                c.source,
                "{:g} to {:g}".format(*c.key_range) if c.key_range else "",
            )
            for c in result.channels
        )
        print_table(("Frame", "Channel", "Moves", "From", "Range" * has_ranges), rows)
        click.echo()
    for mesh in result.meshes:
        click.echo(f"{mesh.name}: {mesh.keys} keys, {mesh.added} of them new")
    click.echo(
        f"{len(result.channels)} channels move, and the rest are unchanged." if result.channels else "No channel moves."
    )
    print_notes(result.notes)
    click.echo(f"\nWrote {result.output}")


@command.command(short_help="Count the channels of a model or a package.")
@click.argument("files", metavar="FILE...", type=PATH, nargs=-1, required=True)
@json_option
def check(files: tuple[Path, ...], as_json: bool) -> None:
    """Count the channels of the heads and hands in an FBX, a glTF, a package or a folder of packages.

    To check them against the skins that use them, run `racekit audit`.
    """
    from racekit.api.morphs import check_channels

    report = check_channels(files)
    if as_json:
        print_json(report)
    else:
        if report.meshes:
            rows = ((m.file.name, m.name, m.role or "", m.keys, m.moving) for m in report.meshes)
            print_table(("File", "Mesh", "Is", "Channels", "Moving"), rows)
        for mesh in report.meshes:
            for fault in mesh.faults:
                click.echo(f"\n{mesh.file}  {fault.severity}  {mesh.name}\n  {fault.message}\n  {fault.fix}")
        print_notes(report.notes)
    if not report.passed:
        raise click.exceptions.Exit(1)
