"""The race that a command names: by its recipe's folder, or by a module that has it."""

import os
from pathlib import Path
from typing import NamedTuple

from race_xml import Game, find_game
from racekit.inputs.adopted import Adopted, game_of, is_module, read_their_module
from racekit.inputs.recipes import load_recipe
from racekit.module.add_on import adopted_in, with_their_modules
from racekit.recipe import RECIPE_FILE, Recipe
from racekit_common import RacekitError

StrPath = str | os.PathLike[str]


class NamedRace(NamedTuple):
    """An add-on's folder has both a recipe and an adopted race."""

    recipe: Recipe | None
    adopted: Adopted | None
    game: Game | None


def names_module(name: StrPath, game: StrPath | None) -> bool:
    """Whether it is a module with no recipe in it, or the id of an installed one."""
    if Path(name).exists():
        return is_module(name) and not (Path(name) / RECIPE_FILE).is_file()
    return bool((found := find_game(game)) and found.module(os.fspath(name)))


def named_race(name: StrPath, race: str | None, game: StrPath | None) -> NamedRace:
    recipe = None if names_module(name, game) else load_recipe(name)
    if recipe is None:
        found = game_of(name, game)
        adopted: Adopted | None = read_their_module(name, found).race(race)
    else:
        require_same_race(race, [recipe.race], name)
        found = game_of(recipe.adopt.module, game) if recipe.adopt else find_game(game)
        adopted = adopted_in([recipe], found).get(recipe.id)
    return NamedRace(recipe, adopted, with_their_modules(found, [adopted] if adopted else []))


def require_same_race(race: str | None, races: list[str], name: object) -> None:
    if race and race not in races:
        raise RacekitError(f'{name} has no race "{race}".', f"Leave --race out, or set it to: {', '.join(races)}.")
