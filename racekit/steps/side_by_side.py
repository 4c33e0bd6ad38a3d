"""Make a module's races on all cores."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from race_xml import open_game
from racekit.race import BuildContext, Race
from racekit.recipe import Recipe
from racekit_common import (
    NotCachedError,
    RacekitError,
    ResultCache,
    Stamps,
    caching,
    file_errors,
    no_progress,
    note_stamps,
    open_cache,
    parallel_map,
    watching_inputs,
)

RaceMaker = Callable[[Recipe, BuildContext], Race]


def side_by_side(make_race: RaceMaker, recipes: Sequence[Recipe], context: BuildContext) -> list[Race]:
    """A race that the cache has whole, or that has no body, is made sooner than a process starts."""
    cache, races = open_cache(), {}
    make_race = partial(_naming_its_race, make_race) if recipes[1:] else make_race
    for recipe in recipes if cache and cache.mode == "use" and recipes[1:] else ():
        with suppress(NotCachedError), caching(cache and replace(cache, mode="only")):
            races[recipe.id] = make_race(recipe, context)
    slow = [recipe for recipe in recipes if recipe.id not in races and recipe.bodies]
    if slow[1:]:
        game = context.game.folder if context.game else None
        work = partial(_made_apart, make_race, cache, context.module, game, context.game_key)
        for race, inputs in parallel_map(work, slow, context.progress):
            races[race.spec.id] = race
            note_stamps(inputs)
    return [races.get(recipe.id) or make_race(recipe, context) for recipe in recipes]


def _naming_its_race(make_race: RaceMaker, recipe: Recipe, context: BuildContext) -> Race:
    try:
        return make_race(recipe, context)
    except RacekitError as error:
        raise RacekitError(f"The race {recipe.id}: {error.cause}", error.remedy) from error


def _made_apart(
    make_race: RaceMaker, cache: ResultCache | None, module: str, game: Path | None, key: str, recipe: Recipe
) -> tuple[Race, Stamps]:
    with file_errors(), caching(cache), watching_inputs() as inputs:
        race = make_race(recipe, BuildContext(module, open_game(game) if game else None, no_progress, key))
        converted = race.converted and replace(race.converted, load=partial(tuple, race.converted.load()))
        return replace(race, converted=converted), inputs
