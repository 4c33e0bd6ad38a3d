"""The build's step for the campaign. It reads only the race's spec, so it serves a race from any module."""

from race_xml import Game, Module, armour_to_refit
from racekit.module.installed import folder_in_game, other_project
from racekit.module.plans import ModulePlan
from racekit.module.record import read_record
from racekit.race import BuildContext, Race


def check_people(race: Race, context: BuildContext) -> None:
    """Before the slow steps: a slip in a culture's name should not cost a refit."""
    armour_to_refit(race.spec, context.game)


def installed_module(plan: ModulePlan, game: Game | None) -> Module | None:
    """The module as this project last put it into the game, whose characters saved games may name."""
    if game and read_record(target := folder_in_game(game, plan.folder.name)) and not other_project(plan, target):
        return game.module(plan.folder.name)
    return None
