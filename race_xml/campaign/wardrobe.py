"""What a race's campaign people wear in the game's own files, and what they get in its place."""

from collections.abc import Iterable
from dataclasses import dataclass

from race_xml.campaign.cast import Person, cast_of
from race_xml.campaign.checks import open_world
from race_xml.campaign.world import World
from race_xml.catalogue import ARMOUR_TYPES, ArmourItem, culture_of, item_of
from race_xml.files import Element
from race_xml.game import Game
from race_xml.outfits import Dress, dress_for
from race_xml.spec import Armour, RaceSpec

ROSTER = "EquipmentRoster."
EDUCATION = "child_education_"  # The game fetches these rosters by ids that end in the culture's.


@dataclass(frozen=True)
class Wardrobe:
    """Of the cultures that a race turns."""

    rosters: tuple[str, ...]  # The shared ones that their characters, or the cultures themselves, name.
    items: tuple[ArmourItem, ...]


def wardrobe_of(cultures: Iterable[str], world: World) -> Wardrobe:
    cultures = tuple(cultures)
    people = world.people(cultures)
    named = [reference.attrib["id"] for each in people for reference in each.iterfind("Equipments/EquipmentSet[@id]")]
    values = (value for culture in cultures for value in world.cultures[culture].attrib.values())
    named += [value.removeprefix(ROSTER) for value in values if value.startswith(ROSTER)]
    shared = sorted({*named} & world.rosters.keys())
    rosters = [
        roster
        for key, roster in world.rosters.items()
        if key in shared
        or (culture_of(roster) in cultures and roster.find("Flags") is not None)
        or (key.startswith(EDUCATION) and key.endswith(tuple(f"_{culture}" for culture in cultures)))
    ]
    rows: Iterable[Element] = (row for owner in (*people, *rosters) for row in owner.iterfind(".//*[@slot]"))
    return Wardrobe(tuple(shared), _armour(map(item_of, rows), world))


def worn_by(person: Person, world: World) -> tuple[ArmourItem, ...]:
    rows = (row for outfit in person.outfits.values() for row in outfit.items())
    return _armour((item for slot, item in rows if slot in ARMOUR_TYPES), world)


def _choice(race: RaceSpec, person: Person) -> Armour:
    return person.hero.armour or race.campaign.armour


def dress_of(race: RaceSpec, person: Person, world: World) -> Dress:
    return dress_for(race, _choice(race, person), [(item.slot, item.id) for item in worn_by(person, world)])


def armour_to_refit(race: RaceSpec, game: Game | None) -> list[ArmourItem]:
    """The game's armour that the race's campaign people would wear. Raises whatever is wrong in its campaign keys."""
    if race.campaign.is_empty:
        return []
    world = open_world(race, game)
    people = [person for person in cast_of(race, world).people if _choice(race, person) in ("auto", "fitted")]
    turned = race.campaign.cultures if race.campaign.armour in ("auto", "fitted") else ()
    items = [*wardrobe_of(turned, world).items, *(item for person in people for item in worn_by(person, world))]
    return list(dict.fromkeys(items))


def _armour(ids: Iterable[str], world: World) -> tuple[ArmourItem, ...]:
    known = world.catalogue.armour
    return tuple(known[key] for key in dict.fromkeys(ids) if key in known)
