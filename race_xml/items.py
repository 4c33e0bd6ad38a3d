"""A race's armour items: copies of the game's, and new ones."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from race_xml.catalogue import ARMOUR_TYPES, BODY_PARTS
from race_xml.covers import HELMET_COVERS
from race_xml.files import Element
from race_xml.ids import name_from_id
from race_xml.names import ITEM_KEY, keyed, name_after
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
    one_of,
    quoted,
    template,
    xsl,
)


@dataclass(frozen=True)
class EveryItem:
    """Copies of all the game's armour for some slots. With no game at hand, nobody knows which the troops wear."""

    slots: tuple[str, ...]
    invisible: bool


def copy_id(race: RaceSpec, item: RaceItem) -> str:
    return race.new_name(item.source + "_unseen" * item.invisible)


def any_copy_id(race: RaceSpec, items: EveryItem, source: str) -> str:
    """`copy_id` in XPath, for an expression that gives the source's id."""
    return f"concat('{race.id}_', {source}, '{'_unseen' * items.invisible}')"


def bare_head(race: RaceSpec) -> NewItem:
    """What a troop with no helmet wears, so as to have the race's cover types."""
    assert race.hidden_mesh
    name = f"{race.display_name} Bare Head"
    return NewItem(race.new_name("bare_head"), race.hidden_mesh, "Head", name, weight=0.01)


def add_items(race: RaceSpec, items: Sequence[RaceItem | NewItem], every: Sequence[EveryItem] = ()) -> Additions:
    steps = [
        _copy(race, item, copy_id(race, item), f"Item[@id='{item.source}'][1]")
        if isinstance(item, RaceItem)
        else _new(race, item)
        for item in items
    ]
    copies = [item for item in items if isinstance(item, RaceItem)]
    kinds = [RaceItem("", invisible=each.invisible) for each in every]
    for each, kind in zip(every, kinds, strict=True):
        types = one_of("@Type", map(ARMOUR_TYPES.__getitem__, each.slots))
        done = one_of("@id", (item.source for item in copies if item.invisible == each.invisible))
        # The game's own have a translation key. Another race's copies have racekit's, and are not copied again.
        sources = f"Item[{types}][starts-with(@name, '{{=')][not(contains(@name, '{ITEM_KEY}') or {done})]"
        steps.append(_copy(race, kind, Computed(any_copy_id(race, each, "@id")), sources))
    modes = {_mode(race, item): (item.gender_variations, item.invisible) for item in (*copies, *kinds)}
    return Additions(steps, [part for mode in sorted(modes) for part in _armour_templates(race, mode, *modes[mode])])


def _mode(race: RaceSpec, item: RaceItem) -> str:
    return f"{race.id}.{item.gender_variations}.{item.invisible}".lower()


def _copy(race: RaceSpec, item: RaceItem, new_id: str | Computed, sources: str) -> Element:
    own_id = quoted(new_id) if isinstance(new_id, str) else new_id.select
    attributes: dict[str, str | Computed | None] = {
        "id": new_id,
        "name": name_after(race, f"'{ITEM_KEY}', {own_id}"),
    }
    if not item.sold:  # Nothing keeps a human from wearing it.
        attributes["is_merchandise"] = "false"
    if item.invisible:
        attributes |= {"mesh": race.hidden_mesh, "using_tableau": None, "lod_atlas_index": None}
    elif item.mesh:
        attributes["mesh"] = item.mesh
    return xsl("for-each", changed_copy(attributes, apply(_mode(race, item))), select=sources)


def _cover(race: RaceSpec, shows: bool) -> dict[str, str]:
    """For a Head item that shows, or one that does not."""
    if race.cover is None:
        return {}
    hair, beard = HELMET_COVERS.get(race.cover, race.cover) if shows and race.has_styles else race.cover
    return {"hair_cover_type": hair, "beard_cover_type": beard}


def _not_hiding(parts: Collection[str]) -> dict[str, None]:
    """The attributes to remove. `body_mesh_type` swaps the body for its shoulders, or for a placeholder."""
    names = [f"covers_{part}" for part in BODY_PARTS if part in parts]
    return dict.fromkeys(names + ["body_mesh_type"] * ("body" in parts))


def _armour_templates(race: RaceSpec, mode: str, gender_variations: bool | None, invisible: bool) -> list[Element]:
    changes: dict[str, str | Computed | None] = dict(_not_hiding(BODY_PARTS if invisible else race.never_hidden))
    changes |= {
        name: Computed(quoted(kind), "../../@Type = 'HeadArmor'") for name, kind in _cover(race, not invisible).items()
    }
    if invisible or gender_variations is not None:
        changes["has_gender_variations"] = "true" if gender_variations and not invisible else "false"
    return [
        copy_the_rest(mode),
        descend("ItemComponent", mode),
        template("Armor", mode, changed_copy(changes, apply(mode))),
    ]


def _new(race: RaceSpec, item: NewItem) -> Element:
    armour = {name: str(value) for name, value in sorted(item.armour.items())}
    armour |= {f"covers_{part}": "true" for part in item.covers if part not in race.never_hidden}
    armour |= {"has_gender_variations": str(item.gender_variations).lower()}
    armour |= {"material_type": item.material or "Leather"} if item.material or not item.like else {}
    armour |= _cover(race, item.mesh != race.hidden_mesh) if item.slot == "Head" else {}
    own = {"id": item.id, "name": keyed(item.name or name_from_id(item.id), ITEM_KEY + item.id), "mesh": item.mesh}
    if item.weight is not None or not item.like:
        own["weight"] = number(1.0 if item.weight is None else item.weight)
    own |= {"is_merchandise": str(item.sold).lower(), "Type": ARMOUR_TYPES[item.slot]}
    if not item.like:
        return literal(
            node("Item", node("ItemComponent", node("Armor", **armour)), node("Flags", Civilian="true"), **own)
        )
    # What the other item hides, and how it is painted, are facts about its own mesh.
    values = xsl("for-each", changed_copy({**_not_hiding(BODY_PARTS), **armour}), select="ItemComponent/Armor")
    flags = xsl("for-each", changed_copy({"UseTeamColor": None}), select="Flags")
    copy = changed_copy({**own, "using_tableau": None, "lod_atlas_index": None}, node("ItemComponent", values), flags)
    return xsl("for-each", copy, select=f"Item[@id='{item.like}'][1]")
