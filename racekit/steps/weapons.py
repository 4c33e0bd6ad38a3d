"""The build's step for weapons and shields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from armour import Gripped, gripped_shield, gripped_weapon, is_board
from race_xml import WEAPON_KINDS, Catalogue, NewTroop, NewWeapon, RaceSpec, check_object_id, kind_like
from racekit.race import BuildContext, Race
from racekit.recipe import WeaponRecipe
from racekit.steps.weapon_meshes import WeaponSource, read_weapon
from racekit_common import RacekitError, quoted
from rig.human import HUMAN_SCALE
from tpactool import MeshPart, body_items

_LENGTHS = (0.1, 8.0)  # metres. A file outside them is in another unit.
_NAME_LENGTH = 63
# In the order in which they are tried on a weapon's id and its mesh's name.
_KIND_WORDS = {
    "shield": "shield|buckler",
    "dagger": "dagger|knife",
    "polearm": "halberd|glaive|scythe|pole",
    "spear": "spear|trident|pike|lance|fork",
    "staff": "staff",
    "axe": "axe|hatchet",
    "sword": "sword|sab(er|re)|blade|katana|scimitar|cleaver|machete",
    "mace": "mace|club|hammer|maul",
}
_TWO_HANDED = re.compile("2h|two.?hand|great|maul")


def with_weapons(race: Race, weapons: Sequence[WeaponRecipe], context: BuildContext) -> Race:
    catalogue = Catalogue(context.game) if context.game else None
    for recipe in weapons:
        check_object_id(recipe.id, "a weapon")
        try:
            race = _with_weapon(race, recipe, catalogue, context.module)
        except RacekitError as error:
            raise RacekitError(f'The weapon "{recipe.id}": {error.cause}', error.remedy) from error
    return race


def _with_weapon(race: Race, recipe: WeaponRecipe, catalogue: Catalogue | None, module: str) -> Race:
    source = read_weapon(recipe, race)
    like = kind_like(recipe.like, catalogue) if recipe.like and catalogue else None
    kind = recipe.kind or like or _guessed_kind(recipe, source)
    if like and (like == "shield") != (kind == "shield"):
        raise RacekitError(f'A {kind} cannot be like "{recipe.like}", which is a {like}.', "Remove kind or like.")
    held = _gripped(kind, recipe, source)
    length = recipe.length or held.length * source.to_game
    if not _LENGTHS[0] <= length <= _LENGTHS[1]:
        raise RacekitError(f"It would be {length:.3g} m long.", "Give its length in metres, as in length = 1.2")
    # The skin's scale grows the whole character, with what it holds.
    held = held.scaled(length / held.length / ((race.spec.scale or HUMAN_SCALE) / HUMAN_SCALE))
    mesh = f"{race.spec.id}_weapon_{recipe.id.lower()}"
    if len(mesh) > _NAME_LENGTH:
        raise RacekitError("Its id is too long.", f"Shorten it by {len(mesh) - _NAME_LENGTH} letters.")
    reach = held.length if kind == "shield" else held.bounds[1, 2]
    figures = (recipe.speed, recipe.swing_damage, recipe.thrust_damage, recipe.hit_points)
    size = (max(round(100 * reach), 1), held.is_round)
    weapon = NewWeapon(recipe.id, mesh, kind, *size, recipe.name, recipe.like, recipe.sold, recipe.weight, *figures)
    items = body_items(module, {mesh: [MeshPart(part) for part in held.meshes]}, 0, prefix=mesh)
    where = "" if kind == "shield" else f", held {held.grip:.0%} of the way from its butt"
    notes = [f'The weapon "{recipe.id}" is of kind {kind}, {length:.2f} m long in game{where}.']
    if recipe.like and not catalogue:
        notes.append(f'No game was found to look "{recipe.like}" up in, so "{recipe.id}" has the usual figures.')
    race = replace(race, armour_materials=race.armour_materials | {part.material.name for part in held.meshes})
    return race.plus(items, notes, replace(race.spec, weapons=(*race.spec.weapons, weapon)))


def _gripped(kind: str, recipe: WeaponRecipe, source: WeaponSource) -> Gripped:
    if kind == "shield":
        return gripped_shield(source.meshes, source.hands, recipe.grip, recipe.flip)
    return gripped_weapon(source.meshes, source.hands, WEAPON_KINDS[kind].grip, recipe.grip, recipe.flip)


def _guessed_kind(recipe: WeaponRecipe, source: WeaponSource) -> str:
    names = [name.lower() for name in (recipe.id, recipe.name, source.meshes[0].name, recipe.like or "")]
    kind = next((kind for name in names for kind, words in _KIND_WORDS.items() if re.search(words, name)), None)
    if kind is None:
        is_shield = is_board(source.meshes)
        kind = "shield" if is_shield else "sword" if _gripped("mace", recipe, source).is_hilt else "mace"
    large = f"two_handed_{kind}"
    return large if large in WEAPON_KINDS and _TWO_HANDED.search(" ".join(names)) else kind


def uncarried_notes(spec: RaceSpec) -> Iterator[str]:
    outfits = [outfit for troop in spec.troops if isinstance(troop, NewTroop) for outfit in troop.outfits]
    outfits += [outfit or {} for hero in spec.campaign.heroes for outfit in (hero.outfit, hero.civilian_outfit)]
    carried = {item for outfit in (*outfits, *(t.changes.swaps for t in spec.every_troop)) for item in outfit.values()}
    if idle := [weapon.id for weapon in spec.weapons if weapon.id not in carried and not weapon.sold]:
        yield f'No troop has {quoted(idle)}. Under [[troops]], write: swaps = {{ Item0 = "{idle[0]}" }}'
