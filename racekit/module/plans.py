"""From the recipes that were named to the modules that they make."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path

from race_xml import Cover
from racekit.inputs.recipes import checked, load_recipe, recipe_file
from racekit.module.order import races_in
from racekit.module.swap import finish_interrupted
from racekit.recipe import RECIPE_FILE, Recipe
from racekit_common import Failure, RacekitError, file_errors, read_toml

RecipeLike = Recipe | str | os.PathLike[str]
CACHE_FOLDER = ".racekit"  # Outside `build`, which holds only what is the same on every machine.


@dataclass(frozen=True)
class ModulePlan:
    folder: Path  # the module's, named for its id
    recipes: tuple[Recipe, ...]
    named: RecipeLike = field(compare=False)  # one of the names that led to it
    covers: dict[str, Cover] = field(default_factory=dict, compare=False)  # by race, where a batch has chosen them

    @property
    def project(self) -> Path:
        """The race's folder or, for a shared module, the folder of the races' folders."""
        return self.folder.parent.parent

    @property
    def cache(self) -> Path:
        return self.project / CACHE_FOLDER

    @property
    def races(self) -> tuple[str, ...]:
        return tuple(recipe.id for recipe in self.recipes)

    def ordered(self, earlier: Sequence[str]) -> "ModulePlan":
        """The game numbers races by their order, so a new one goes last, or in the place of one that left."""
        by_id = {recipe.id: recipe for recipe in self.recipes}
        new = iter([recipe for recipe in self.recipes if recipe.id not in earlier])
        places = [by_id.get(id) or next(new, None) for id in dict.fromkeys(earlier)]
        return replace(self, recipes=(*filter(None, places), *new))


def plan_modules(named: RecipeLike | Iterable[RecipeLike], parent: Path) -> tuple[list[ModulePlan], list[Failure]]:
    """Each name is a recipe, a race's folder or a folder of those. Recipes made in code get folders in `parent`."""
    modules: dict[Path, tuple[RecipeLike, Path, list[Recipe]]] = {}
    failures = []
    names = [named] if isinstance(named, Recipe | str | os.PathLike) else named
    for name in chain.from_iterable(map(_expanded, names)):
        try:
            folder, recipes = _module_of(name, parent)
        except RacekitError as error:
            failures.append(Failure.of(name.id if isinstance(name, Recipe) else name, error))
            continue
        known = modules.setdefault(folder.resolve(), (name, folder, []))[2]
        known += [recipe for recipe in recipes if recipe not in known]

    plans = []
    for name, folder, recipes in modules.values():
        try:
            plans.append(_plan(name, folder, recipes))
        except RacekitError as error:
            failures.append(Failure.of(folder.name, error))
    return plans, failures


def plan_module(name: RecipeLike, parent: Path) -> ModulePlan:
    if len(_expanded(name)) > 1:
        raise RacekitError(f"{name} contains several races.", "Name one of them, or call build_races.")
    return _plan(name, *_module_of(_expanded(name)[0], parent))


def _expanded(name: RecipeLike) -> list[RecipeLike]:
    if isinstance(name, Recipe) or (Path(name) / RECIPE_FILE).exists():
        return [name]
    return [file.parent for file in _recipes_in(Path(name))] or [name]


def _recipes_in(folder: Path) -> list[Path]:
    return sorted(folder.glob(f"*/{RECIPE_FILE}"))


@file_errors()
def _module_of(name: RecipeLike, parent: Path) -> tuple[Path, list[Recipe]]:
    if isinstance(name, Recipe):
        recipe = checked(name)
        home = parent / recipe.id
    else:
        recipe, home = load_recipe(name), recipe_file(name).parent
    shared = recipe.output.module
    if shared is None:
        return home / "build" / recipe.id, [recipe]
    # A shared module is always built whole, or building one of its races would drop the others from the game.
    above = home.resolve().parent
    files = [] if isinstance(name, Recipe) else _recipes_in(above)
    return above / "build" / shared, [recipe, *filter(None, (_sibling(file, shared) for file in files))]


def _sibling(file: Path, module: str) -> Recipe | None:
    """The recipe, if it is of this module. One that may be, and can't be read, stops the build."""
    try:
        if module.lower() not in repr(read_toml(file)).lower():
            return None
        recipe = load_recipe(file)
    except RacekitError as error:
        cause = f"The module {module} is built from all of its races, and one beside them can't be read. {error.cause}"
        raise RacekitError(cause, error.remedy) from error
    named = recipe.output.module or ""
    if named != module and named.lower() == module.lower():
        raise RacekitError(f'{file} has module = "{named}", and a race beside it has "{module}".', "Spell them alike.")
    return recipe if named == module else None


@file_errors()
def _plan(name: RecipeLike, folder: Path, recipes: list[Recipe]) -> ModulePlan:
    recipes = [recipe for place, recipe in enumerate(recipes) if recipe not in recipes[:place]]
    ids = [recipe.id for recipe in recipes]
    if twice := next((id for id in ids if ids.count(id) > 1), None):
        raise RacekitError(f'Two recipes for {folder} have the id "{twice}".', "Give each race its own id.")
    if len({(recipe.output.xml, recipe.output.packages) for recipe in recipes}) > 1:
        raise RacekitError(
            f"The races of {folder.name} ({', '.join(ids)}) differ in [output] xml or packages.",
            "A module has one setting: give them all the same.",
        )
    finish_interrupted(folder)
    return ModulePlan(folder, tuple(sorted(recipes, key=lambda recipe: recipe.id)), name).ordered(races_in(folder))
