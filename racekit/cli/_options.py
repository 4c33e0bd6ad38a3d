"""Options that several commands share."""

import re
from pathlib import Path

import click

# Existence is checked by the API, whose message has the remedy.
PATH = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
force_option = click.option("--force", is_flag=True, help="Replace files that racekit did not write, keeping a backup.")
race_option = click.option("--race", metavar="ID", help="Which race, when a module has several.")
game_option = click.option("--game", type=PATH, metavar="DIR", help="The game's folder, if it is not found.")


def metres(text: str) -> float:
    """A length as people type it: 2.4, 2,4, 2.4m or 240cm."""
    found = re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+) ?(c?m)?", text.strip().lower())
    if not found:
        raise ValueError(f'"{text}" is not a length. Write it in metres, such as 2.4')
    return float(found[1].replace(",", ".")) / (100 if found[2] == "cm" else 1)


def bone_pairs(context: click.Context, option: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("write the human's name, \"=\" and the rig's name, such as l_hand=Hand.L")
    return dict(pair.split("=", 1) for pair in pairs)


bones_option = click.option(
    "--bone", "bones", multiple=True, callback=bone_pairs, metavar="ROLE=NAME", help="Override the automatic bone map."
)
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would change in the game, and leave it as it is."
)
