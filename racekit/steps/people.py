"""The build's step for the campaign. It reads only the race's spec, so it serves a race from any module."""

from race_xml import Module, armour_to_refit
from racekit.module.installed import folder_in_game
from racekit.module.record import read_record
from racekit.race import BuildContext, Race


def check_people(race: Race, context: BuildContext) -> None:
    """Before the slow steps: a slip in a culture's name should not cost a refit."""
    armour_to_refit(race.spec, context.game)


def installed_module(context: BuildContext) -> Module | None:
    """The module as racekit last put it into the game, whose characters saved games may name."""
    game = context.game
    return game.module(context.module) if game and read_record(folder_in_game(game, context.module)) else None
