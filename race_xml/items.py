"""A race's armour items: copies of the game's, and new ones."""

from collections.abc import Sequence

from race_xml.catalogue import ARMOUR_TYPES, BODY_PARTS
from race_xml.files import Element
from race_xml.ids import name_from_id
from race_xml.spec import NewItem, RaceItem, RaceSpec
from race_xml.xslt import (
    Additions,
    Computed,
    apply,
    changed_copy,
    copy_the_rest,
    descend,
    literal,
    node,
    number,
    quoted,
    template,
    xsl,
)

# Any of these would hide a whole body, or swap it for its placeholder.
_HIDING = dict.fromkeys([*(f"covers_{part}" for part in BODY_PARTS), "body_mesh_type"])


def copy_id(race: RaceSpec, item: RaceItem) -> str:
    return f"{race.id}_{item.source}{'_unseen' * item.invisible}"


def name_after(race: RaceSpec) -> Computed:
    """The race's name and then the old one. Its translation key goes, or the game would show the old name."""
    key_length = "starts-with(@name, '{=') * (string-length(substring-before(@name, '}')) + 1)"
    return Computed(f"concat({quoted(shown(race.display_name) + ' ')}, substring(@name, 1 + {key_length}))")


def shown(name: str) -> str:
    """A name for the game's text engine, which takes what stands in braces for a variable."""
    key = name[: name.find("}") + 1] if name.startswith("{=") else ""
    return key + name[len(key) :].replace("{", "(").replace("}", ")")


def add_items(race: RaceSpec, items: Sequence[RaceItem | NewItem]) -> Additions:
    steps = [_copy(race, item) if isinstance(item, RaceItem) else literal(_new(race, item)) for item in items]
    modes = sorted(
        {(_mode(race, item), item.gender_variations, item.invisible) for item in items if isinstance(item, RaceItem)},
        key=lambda row: row[0],
    )
    return Additions(steps, [part for mode in modes for part in _armour_templates(race, *mode)])


def _mode(race: RaceSpec, item: RaceItem) -> str:
    return f"{race.id}.{item.gender_variations}.{item.invisible}".lower()


def _copy(race: RaceSpec, item: RaceItem) -> Element:
    # Nothing keeps a human from wearing it, so it stays out of the shops.
    attributes: dict[str, str | Computed | None] = {
        "id": copy_id(race, item),
        "name": name_after(race),
        "is_merchandise": "false",
    }
    if item.invisible:
        attributes |= {"mesh": race.placeholder, "using_tableau": None, "lod_atlas_index": None}
    elif item.mesh:
        attributes["mesh"] = item.mesh
    return xsl("for-each", changed_copy(attributes, apply(_mode(race, item))), select=f"Item[@id='{item.source}'][1]")


def _armour_templates(race: RaceSpec, mode: str, gender_variations: bool | None, invisible: bool) -> list[Element]:
    changes: dict[str, str | None] = dict(_HIDING) if race.placeholder else {}
    if invisible or gender_variations is not None:
        changes["has_gender_variations"] = "true" if gender_variations and not invisible else "false"
    return [
        copy_the_rest(mode),
        descend("ItemComponent", mode),
        template("Armor", mode, changed_copy(changes, apply(mode))),
    ]


def _new(race: RaceSpec, item: NewItem) -> Element:
    armour = {name: str(value) for name, value in sorted(item.armour.items())}
    armour |= {f"covers_{part}": "true" for part in item.covers if not race.placeholder}
    armour |= {"has_gender_variations": str(item.gender_variations).lower(), "material_type": item.material}
    return node(
        "Item",
        node("ItemComponent", node("Armor", **armour)),
        node("Flags", Civilian="true"),
        id=item.id,
        name=shown(item.name or name_from_id(item.id)),
        mesh=item.mesh,
        weight=number(item.weight),
        is_merchandise="false",
        Type=ARMOUR_TYPES[item.slot],
    )
