"""Options that several commands share."""

from pathlib import Path

import click

# Existence is checked by the API, whose message has the remedy.
PATH = click.Path(path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
force_option = click.option("--force", is_flag=True, help="Replace files that racekit did not write.")
game_option = click.option("--game", type=PATH, metavar="DIR", help="The game's folder. Default: BANNERLORD_GAME_DIR.")
