"""Which armour a race needs. The step that refits it loads scipy, which a result from the cache does without."""

from typing import Any

from race_xml import ArmourItem, Catalogue, RaceSpec, armour_to_refit
from racekit.module.freshness import foreign_mods
from racekit.race import BuildContext, Race
from racekit.recipe import ArmourRecipe, Recipe
from racekit.steps.caching import cached_step
from rig.humanoid import lies_on_tail


def with_armour(race: Race, recipe: Recipe, context: BuildContext) -> Race:
    """The troops count only for what they wear, so that another edit to them refits nothing."""
    if not (recipe.armour or (race.spec.refits_worn and race.bodies)):
        return race
    settings = recipe.armour or ArmourRecipe()
    worn = _worn(settings, race.spec, context) if race.bodies else None
    if worn and race.man and lies_on_tail(race.man.body):  # Its boots stay invisible, and still protect.
        worn = [item for item in worn if item.slot != "Leg"]
    files = settings.file_patterns()
    lenders = foreign_mods(context.game) if files else []
    return cached_step(_refitted, race, lenders, settings, worn, recipe.output.depends, context, files=files)


def _refitted(race: Race, _lenders: list[str], *arguments: Any) -> Race:
    from racekit.steps.armour import with_refitted

    return with_refitted(race, *arguments)


def _worn(settings: ArmourRecipe, spec: RaceSpec, context: BuildContext) -> list[ArmourItem] | None:
    """What the race's troops and people wear of the game's armour. None if that is not to be refitted."""
    dressed = [troop for troop in spec.troops if troop.armour in ("auto", "fitted")]
    has_troops = dressed or (not spec.troops and spec.campaign.armour in ("auto", "fitted"))
    of_people = armour_to_refit(spec, context.game) if settings.worn else []
    if not (settings.worn and (has_troops or of_people)):
        return None
    of_troops = Catalogue(context.game).worn_by_race(dressed) if context.game and has_troops else ()
    return list(dict.fromkeys([*of_troops, *of_people]))
