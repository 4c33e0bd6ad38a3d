"""Refusing troops and items that the game would throw on. One bad value loses every later troop or item."""

from collections.abc import Collection, Iterable

from race_xml.ids import check_object_id, check_text
from race_xml.spec import NewItem, NewTroop, RaceItem, RaceSpec, TroopSpec
from race_xml.wardrobe import ARMOUR_TYPES, BODY_PARTS, SLOTS, Wardrobe
from rig.errors import RacekitError, did_you_mean

GROUPS = ("Infantry", "Ranged", "Cavalry", "HorseArcher", "Skirmisher", "HeavyInfantry", "LightCavalry", "HeavyCavalry")
_SKILLS = (
    "OneHanded", "TwoHanded", "Polearm", "Bow", "Crossbow", "Throwing", "Riding", "Athletics", "Crafting", "Scouting",
    "Tactics", "Roguery", "Charm", "Leadership", "Trade", "Steward", "Medicine", "Engineering", "Mariner", "Boatswain",
    "Shipmaster",
)  # fmt: skip
_ARMOUR_VALUES = ("head_armor", "body_armor", "arm_armor", "leg_armor", "stealth_factor")
_MATERIALS = ("None", "Cloth", "Leather", "Chainmail", "Plate")


def check_troop(spec: TroopSpec, wardrobe: Wardrobe | None) -> None:
    _one_of("A troop's armour", [spec.armour], ("auto", "fitted", "invisible", "none"))
    if not isinstance(spec, NewTroop):
        names = (*spec.select.ids, *spec.select.trees, *spec.select.cultures)
        if not names:
            raise RacekitError("A copy or switch of troops names none.", "Give a troop's id, a tree or a culture.")
        for name in names:
            check_object_id(name, "a troop or a culture")
        return
    for troop_id in (spec.id, spec.like, *spec.upgrades):
        check_object_id(troop_id, "a troop")
    check_text(spec.name, f"The name of {spec.id}")
    _one_of(f"The group of {spec.id}", filter(None, [spec.group]), GROUPS)
    _one_of(f"A skill of {spec.id}", spec.skills, _SKILLS)
    _whole_numbers(spec.id, {"level": 1 if spec.level is None else spec.level, **spec.skills}.items())
    if spec.culture is not None:
        check_object_id(spec.culture, "a culture")
        if wardrobe:
            wardrobe.check_culture(spec.culture)
    for outfit in spec.outfits:
        _one_of(f"A slot of {spec.id}", outfit, SLOTS)
        for slot, item in outfit.items():
            check_object_id(item, "an item")
            if wardrobe and item in wardrobe.armour and slot != (right := wardrobe.armour[item].slot):
                raise RacekitError(f'{spec.id} cannot wear "{item}" in the slot {slot}.', f"Put it in {right}.")


def check_item(race: RaceSpec, item: RaceItem | NewItem, wardrobe: Wardrobe | None) -> None:
    check_text(item.mesh or "", "An item's mesh name")
    if isinstance(item, RaceItem):
        check_object_id(item.source, "an item")
        if item.invisible and not race.placeholder:
            raise RacekitError(f"Invisible armour needs a whole body, which {race.id} lacks.", 'Use layout = "whole".')
        if wardrobe:
            wardrobe.item(item.source)
        return
    check_object_id(item.id, "an item")
    check_text(item.name, f"The name of {item.id}")
    _one_of(f"The slot of {item.id}", [item.slot], ARMOUR_TYPES)
    _one_of(f"An armour value of {item.id}", item.armour, _ARMOUR_VALUES)
    _one_of(f"A part that {item.id} covers", item.covers, BODY_PARTS)
    _one_of(f"The material of {item.id}", [item.material], _MATERIALS)
    _whole_numbers(item.id, item.armour.items())
    if not 0 <= item.weight <= 10_000:
        raise RacekitError(f"The weight of {item.id} cannot be {item.weight}.", "Give it in kilograms, as in 2.5.")


def check_new_ids(kind: str, ids: Iterable[str], of_the_game: Collection[str]) -> None:
    seen = set()
    for new_id in ids:
        if new_id in seen or new_id in of_the_game:
            cause = (
                f'Two of the {kind}s would have the id "{new_id}".'
                if new_id in seen
                else f'The game already has the {kind} "{new_id}".'
            )
            raise RacekitError(cause, f"Give each {kind} an id of its own, and copy each one only once.")
        seen.add(new_id)


def _one_of(subject: str, words: Iterable[str], choices: Collection[str]) -> None:
    for word in words:
        if word not in choices:
            remedy = did_you_mean(word, choices) + f"Use one of: {', '.join(choices)}."
            raise RacekitError(f'{subject} cannot be "{word}".', remedy)


def _whole_numbers(owner: str, values: Iterable[tuple[str, int]]) -> None:
    for name, value in values:
        if type(value) is not int or not 0 <= value <= 10_000:
            raise RacekitError(f"The {name} of {owner} cannot be {value}.", "Give a whole number from 0 to 10,000.")
