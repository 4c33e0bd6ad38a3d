"""The plain weapons and shields of a module that has a race."""

from collections.abc import Iterator

from audit.numbers import integer
from audit.report import Faults, Flaw
from audit.rule import CODE, NATIVE, TAOM, Scope, Topic
from race_xml import ITEMS, Element, Origin
from racekit_common import did_you_mean
from tpactool import kinds

topic = Topic("troops", "Weapons")

_USAGES, _HOLSTERS = "soln_item_usage_sets", "soln_item_holsters"
_WHOLE_NUMBERS = (
    "weapon_length",
    "weapon_balance",
    "speed_rating",
    "thrust_speed",
    "swing_damage",
    "thrust_damage",
    "hit_points",
)
_DAMAGE_TYPES = ("cut", "pierce", "blunt", "invalid")


def _own_weapons(scope: Scope) -> Iterator[tuple[Element, Element, Origin]]:
    """Each item with its <Weapon>."""
    if scope.own_skins and any(entry.id == ITEMS for entry in scope.own_entries):
        document = scope.document(ITEMS)
        for item in document.root.iterchildren("Item"):
            for weapon in item.findall("ItemComponent/Weapon")[:1]:
                if scope.made(document, item) and not scope.is_official(document, item):
                    yield item, weapon, scope.place(document, item)


@topic.rule("error", "The game loses that item and every later one.", "Correct the value.", CODE)
def weapon_value_throws(scope: Scope) -> Faults:
    """A weapon's length, speed or damage is not a whole number, or the game does not know its damage type."""
    for item, weapon, origin in _own_weapons(scope):
        for name, text in weapon.items():
            is_number = integer(text) is not None
            if (
                not is_number
                if name in _WHOLE_NUMBERS
                else "_damage_type" in name and text.lower() not in _DAMAGE_TYPES
            ):
                fix = "Write a whole number." if name in _WHOLE_NUMBERS else "Write Cut, Pierce or Blunt."
                yield Flaw(item.get("id", ""), origin, f'The {name} of {item.get("id")} is "{text}".', fix, same=name)


@topic.rule("warning", "It can't be used, or can't be put away.", "Correct the name.", NATIVE)
def weapon_usage_unknown(scope: Scope) -> Faults:
    """A weapon's `item_usage` or `item_holsters` names something that does not exist."""
    for item, weapon, origin in _own_weapons(scope):
        for xml_id, tag, names in (
            (_USAGES, "item_usage_set", [weapon.get("item_usage", "")]),
            (_HOLSTERS, "item_holster", item.get("item_holsters", "").split(":")),
        ):
            known = {row.get("id", "") for row in scope.document(xml_id).root.iter(tag)}
            for name in (name for name in names if name and known and name not in known):
                cause = f'{item.get("id")} names the {tag} "{name}", which does not exist.'
                yield scope.gap(xml_id) or Flaw(name, origin, cause, same=tag, hint=did_you_mean(name, known))


@topic.rule("error", "Loading hangs when somebody has it.", 'Borrow one of the game\'s, such as "bo_mace_a".', TAOM)
def weapon_body_missing(scope: Scope) -> Faults:
    """A weapon's `body_name` or `shield_body_name` is not in any package, and none of the game's items uses it."""
    known: set[str | None] = set()
    for item, _, origin in _own_weapons(scope):
        document, assets, keys = scope.document(ITEMS), scope.assets, ("body_name", "shield_body_name")
        known = known or {
            row.get(key) for row in document.root.findall("Item") if scope.is_official(document, row) for key in keys
        }
        for name in filter(None, map(item.get, keys)):
            if name not in known and not assets.find(kinds.PHYSICS_SHAPE, name):
                cause = f'The collision body of {item.get("id")}, "{name}", is in no package.'
                yield assets.doubt_of_absence(by_guid=True) or Flaw(name, origin, cause, same="body")
