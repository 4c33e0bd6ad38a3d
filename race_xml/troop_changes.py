"""How a race's troops differ from those that they are made of: their items, their level and their skills."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from race_xml.catalogue import ARMOUR_TYPES, SLOTS, Catalogue
from race_xml.files import Element
from race_xml.ids import check_object_id, check_text
from race_xml.outfits import BATTLE, Dress
from race_xml.spec import NewItem, RaceSpec, TroopChanges
from race_xml.xslt import (
    Additions,
    Computed,
    changed_copy,
    copy_the_rest,
    descend,
    literal,
    one_of,
    reworked,
    rounded,
    template,
    xsl,
)
from racekit_common import RacekitError, did_you_mean

_MOST_SKILL = 330  # what a hero can reach
_HELD = "a hand"


def check_changes(race: RaceSpec, changes: TroopChanges) -> None:
    for text in (changes.rename, *changes.rename_words, *changes.rename_words.values()):
        check_text(text, f"A new name for the troops of {race.id}")
    if {"{", "}"} & {*changes.rename.replace("{race}", "").replace("{name}", "")}:
        raise RacekitError(
            f'rename = "{changes.rename}" has braces that are neither {{race}} nor {{name}}.',
            'Write it like: rename = "{name} of the Hills"',
        )
    if "" in changes.rename_words:
        raise RacekitError("rename_words has an empty word.", 'Write it like: { Imperial = "Hill" }')


def item_swaps(race: RaceSpec, changes: TroopChanges, catalogue: Catalogue | None) -> dict[str, str]:
    """Each item that is swapped, with what takes its place. An id wins over a pattern, and then the first."""
    places = _places(race, catalogue)
    found: dict[str, str] = {}
    for old, new in sorted(changes.swaps.items(), key=lambda pair: "*" in pair[0]):
        check_object_id(old.replace("*", "_"), "an item")
        if new:
            check_object_id(new, "an item")
        for item in (new, *([] if old in SLOTS or "*" in old else [old])):
            if catalogue and item and item not in places:
                remedy = did_you_mean(item, [*places, *SLOTS]) + "Name an item of the game or of this recipe."
                raise RacekitError(f'swaps names "{item}", which does not exist.', remedy)
        if "*" in old:
            found = dict.fromkeys(_matching(old, new, places, catalogue), new) | found
            continue
        place = (old if old in ARMOUR_TYPES or "Horse" in old else _HELD) if old in SLOTS else places.get(old)
        if place and places.get(new, place) != place:
            raise RacekitError(
                f'swaps puts "{new}", which is for {places[new]}, in place of "{old}", which is for {place}.',
                "Swap an item for one of its own sort.",
            )
        found |= {} if old in SLOTS else {old: new}
    return found


def _places(race: RaceSpec, catalogue: Catalogue | None) -> dict[str, str]:
    slots = {kind: slot for slot, kind in ARMOUR_TYPES.items()} | {"Horse": "Horse", "HorseHarness": "HorseHarness"}
    items = catalogue.items if catalogue else {}
    places = {name: slots.get(item.get("Type", ""), _HELD) for name, item in items.items()}
    places |= {item.id: item.slot for item in race.items if isinstance(item, NewItem)}
    return places | {weapon.id: _HELD for weapon in race.weapons}


def _matching(pattern: str, new: str, places: Mapping[str, str], catalogue: Catalogue | None) -> list[str]:
    if catalogue is None:
        raise RacekitError(
            f'swaps has the pattern "{pattern}", and no game was found to match it in.',
            "Name the game with --game, or name items or slots.",
        )
    found = [
        old for old in catalogue.items if fnmatchcase(old, pattern) and places.get(new, places[old]) == places[old]
    ]
    if not found:
        sort = f' that "{new}" can replace' if new else ""
        raise RacekitError(f'"{pattern}" in swaps matches no item{sort}.', 'Write it like: "*_sword_*"')
    return found


def with_slots_filled(troops: Element, changes: TroopChanges, dress: Dress, mode: str) -> Additions:
    """The dressed troops, with the swaps that name a slot made in each battle outfit."""
    slots = {slot: item for slot, item in changes.swaps.items() if slot in SLOTS}
    if not slots:
        return Additions([troops], [])
    mode, named = f"{mode}.slots", one_of("@slot", slots)
    rows = map(literal, dress.outfit(slots.items()))
    outfit = changed_copy({}, xsl("copy-of", select=f"*[not({named})]"), *rows)
    templates = [copy_the_rest(mode), descend("NPCCharacter|Equipments", mode), template(f"*[@slot][{named}]", mode)]
    return Additions([reworked([troops], mode)], [*templates, template(f"EquipmentRoster[{BATTLE}]", mode, outfit)])


def raised_level(by: int, level: str = "@level") -> str:
    return f"(({level} + {by}) * ({level} + {by} >= 1) + ({level} + {by} < 1))"


def skill_at(level: str) -> Computed:
    """A <skill>'s value when its troop has this level. The game's soldiers' best skills follow L x (L + 30) / 10."""
    old = "../../@level"
    value = f"(@value * {level} * ({level} + 30) div ({old} * ({old} + 30)))"
    capped = f"{value} - ({value} - {_MOST_SKILL}) * ({value} > {_MOST_SKILL})"
    return Computed(rounded(capped, 0), f"{old} > 0 and @value >= 0")


def levelling_templates(changes: TroopChanges, mode: str) -> Iterator[Element]:
    if changes.add_levels:
        value = skill_at(raised_level(changes.add_levels, "../../@level"))
        yield descend("skills", mode)
        yield template("skill", mode, changed_copy({"id": Computed("@id"), "value": value}))
