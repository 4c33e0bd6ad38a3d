from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from racekit.cli._options import PATH, force_option, game_option, json_option, race_option
from racekit.cli._output import finish_batch, print_json, print_notes, print_table, progress_bar

if TYPE_CHECKING:
    from armour import PieceReport


@click.command("refit", short_help="Refit human armour onto a race.")
@click.argument("armour", metavar="ARMOUR...", nargs=-1, required=True)
@click.option("--to", required=True, type=PATH, metavar="DIR", help="The race's folder, or a module.")
@race_option
@click.option(
    "-o", "--output", type=PATH, metavar="OUT", help="A folder, or one .tpac, .fbx or .glb. Default: DIR/refitted/."
)
@click.option("--slot", metavar="KIND", help="Put rigid pieces on this slot of a Blobber body, such as helmet.")
@click.option("--drawn-for", nargs=3, type=float, metavar="X Y Z", help="The slot's size that they were drawn around.")
@game_option
@force_option
@json_option
def command(
    armour: tuple[str, ...],
    to: Path,
    race: str | None,
    output: Path | None,
    slot: str | None,
    drawn_for: tuple[float, float, float] | None,
    game: Path | None,
    force: bool,
    as_json: bool,
) -> None:
    """Refit armour that is skinned to the human, and write it with its items' XML.

    ARMOUR is an FBX, glTF or package file, a folder of them, one of the game's item ids, culture:ID
    or troop:ID. To have a race's troops wear it, list it under [armour] in the recipe instead.
    """
    from racekit.api.refit import refit_armour

    with progress_bar("Refitting") as progress:
        result = refit_armour(
            armour, to, output, race=race, slot=slot, drawn_for=drawn_for, game=game, force=force, progress=progress
        )
    if as_json:
        print_json(result)
    elif result.pieces:
        print_pieces(result.pieces)
        print_notes(result.notes)
        total = len(result.pieces) + len(result.failures)
        click.echo(f"\nWrote {len(result.pieces)} of {total} pieces to {result.output}")
    finish_batch(result.failures, result.ok)


def print_pieces(pieces: Sequence["PieceReport"]) -> None:
    from racekit_common import listed

    rows = (
        [
            piece.name,
            f"{piece.vertices:,}",
            f"{piece.clipped_at_rest:.1%}",
            f"{piece.clipped_in_motion:.1%}",
            "" if piece.stand_off is None else f"x{piece.stand_off:.2f}",
            "" if piece.out_of_shape is None else f"{piece.out_of_shape:.0%}",
        ]
        for piece in pieces
    )
    print_table(["Armour", "Vertices", "In the body at rest", "In motion", "Stand-off", "Out of shape"], rows)
    for piece in pieces:
        if piece.distortion is not None:
            depths = ", ".join(f"{clip} {1000 * depth:.0f} mm" for clip, depth in piece.depths.items())
            click.echo(f"{piece.name}: distortion {piece.distortion:.2f}; into the body: {depths}")
    for note in dict.fromkeys(note for piece in pieces for note in piece.notes):
        click.echo(f"{listed([piece.name for piece in pieces if note in piece.notes])}: {note}")
