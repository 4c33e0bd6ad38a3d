"""The modules that an add-on is built on."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from audit import Scope, named_modules, scopes_together
from race_xml import Game, sort_modules
from racekit.inputs.adopted import Adopted, TheirModule, read_their_module, refuse_inside
from racekit.recipe import Recipe
from racekit_common import RacekitError, note_input


def adopted_in(recipes: Iterable[Recipe], game: Game | None, folder: Path | None = None) -> dict[str, Adopted]:
    """The races that these recipes add to, by the recipes' ids. `folder` is where the add-on is built."""
    homes, races = dict[str, TheirModule](), {}
    for recipe in recipes:
        if recipe.adopt is None:
            continue
        if (name := recipe.adopt.module) not in homes:
            homes[name] = read_their_module(name, game)
            for path in homes[name].files:
                note_input(path)
        races[recipe.id] = adopted = homes[name].race(recipe.race, "race under [adopt]")
        if adopted.id != recipe.race:
            raise RacekitError(f'{homes[name].module.id} spells the race "{adopted.id}".', "Write it so under [adopt].")
        if folder:
            _check_place(adopted, folder)
    return races


def _check_place(adopted: Adopted, folder: Path) -> None:
    """The add-on's folder, here and in the game, must not be theirs."""
    theirs = adopted.home.module
    refuse_inside(folder, theirs, "Move the recipe's folder out of that module.")
    names = {name.lower() for module in adopted.home.mods for name in (module.id, module.folder.name)}
    if folder.name.lower() in names:
        raise RacekitError(
            f"The add-on would be the module {folder.name}, and the module that it adds to has that name.",
            f'Write id = "{adopted.id.lower()}_addon" in the recipe, and race = "{adopted.id}" under [adopt].',
        )


def with_their_modules(game: Game | None, adopted: Iterable[Adopted]) -> Game | None:
    """So that a recipe can name their troops, items and cultures."""
    mods = {module.id: module for each in adopted for module in each.home.mods}
    return replace(game, mods=tuple(sort_modules([*mods.values()]))) if game and mods else game


def scope_of(folder: Path, game: Game | None, adopted: Iterable[Adopted]) -> Scope:
    """A built module with all that loads with it. The modules that it adds to need not be installed."""
    scope = scopes_together(game, named_modules([folder], game), (), ())[0]
    mods = [module for each in adopted for module in each.home.scope.order]
    order = {module.id.lower(): module for module in (*scope.order, *mods)}
    ranked = sorted(order.values(), key=lambda module: not module.official)
    return Scope(scope.game, sort_modules(ranked), scope.audited) if mods else scope
