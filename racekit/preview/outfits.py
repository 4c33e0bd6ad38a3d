"""Which meshes the game draws for a skin in an outfit, and what hides the rest."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from race_xml import ARMOUR_TYPES, Element, cover_of, name_of, number
from racekit.preview.people import STYLE_KINDS, People, PersonSkin, says
from rig.human import grip

# A skin's attribute, the part that covers it, and the channels that it takes.
_SKIN_SLOTS = (
    ("body_meta_mesh", "body", ""),
    ("face_meta_mesh", "head", "face"),
    ("hands_mesh", "hands", "hands"),
    ("legs_mesh", "legs", ""),
)
_IN_LEFT_HAND = ("Shield", "Bow")
_NEVER_HELD = ("Arrows", "Bolts", "Bullets", "SlingStones")
_EAR_COVERS = ("type2", "type3", "all")


@dataclass(frozen=True)
class Drawn:
    """A mesh that is drawn while its slot is worn, and none of those that hide it."""

    mesh: str = ""
    style: str = ""  # in place of a mesh: the list whose chosen entry it is,
    cover: str = "none"  # and that entry's form
    tint: str = ""  # skin or hair
    role: str = ""  # face or hands, for a mesh that takes their channels
    slot: str = ""
    hidden_by: tuple[str, ...] = ()
    bone: int | None = None  # the one that holds it; such a mesh is modelled in that bone's frame
    scale: float = 1.0


@dataclass(frozen=True)
class Worn:
    slot: str
    id: str
    name: str
    note: str = ""  # why it is not drawn as in the game
    on: bool = True  # a hand holds one weapon at a time
    hides_ears: bool = False


@dataclass(frozen=True)
class Attire:
    drawn: tuple[Drawn, ...]
    worn: tuple[Worn, ...] = ()

    @property
    def visible(self) -> list[Drawn]:
        on = {item.slot for item in self.worn if item.on}
        return [one for one in self.drawn if (not one.slot or one.slot in on) and on.isdisjoint(one.hidden_by)]


def slot_of(item: Element) -> str:
    return next((slot for slot, kind in ARMOUR_TYPES.items() if kind == item.get("Type")), "Item0")


def dress(people: People, skin: PersonSkin, outfit: Mapping[str, str]) -> Attire:
    items = {slot: item for slot, id in outfit.items() if (item := people.item(id)) is not None}
    armour = {slot: items[slot].find("ItemComponent/Armor") for slot in ARMOUR_TYPES if slot in items}
    drawn, worn = list(_skin(skin, armour)), []
    for slot, id in outfit.items():
        if slot not in items:
            worn += [Worn(slot, id, id, "It is in no file that was loaded.")] if id else []
            continue
        item = items[slot]
        entry = Worn(slot, id, name_of(item) or id)
        if slot in armour:
            mesh = _form(people, item, skin, is_gloved=slot == "Body" and "Gloves" in armour)
            drawn.append(Drawn(mesh, slot=slot))
            hides_ears = slot == "Head" and cover_of(armour[slot]).hair in _EAR_COVERS
            entry = replace(entry, note=_remark(people, item, mesh), hides_ears=hides_ears)
        elif slot.startswith("Item") and item.get("Type") not in _NEVER_HELD:
            hand = people.skeleton.by_plain_name.get(grip("l" if item.get("Type") in _IN_LEFT_HAND else "r"), 0)
            is_free = all(one.bone != hand for one in drawn)
            drawn.append(Drawn(item.get("mesh", ""), slot=slot, bone=hand, scale=number(item, "scale_factor", 1)))
            entry = replace(entry, note=_remark(people, item, item.get("mesh", "")), on=is_free)
        else:
            entry = replace(entry, note="Mounts, harnesses and quivers are not drawn.")
        worn.append(entry)
    return Attire(tuple(drawn), tuple(worn))


def _skin(skin: PersonSkin, armour: Mapping[str, Element | None]) -> Iterator[Drawn]:
    def covering(part: str) -> tuple[str, ...]:
        return tuple(slot for slot, values in armour.items() if says(values, f"covers_{part}"))

    body = armour.get("Body")
    cut = "" if body is None else body.get("body_mesh_type", "")
    is_cut = cut in ("shoulders", "upperbody")
    for attribute, part, role in _SKIN_SLOTS:
        hidden_by = covering(part) + ("Body",) * (is_cut and part == "body")
        yield Drawn(skin.mesh(attribute), tint="skin", role=role, hidden_by=hidden_by)
    if is_cut:
        yield Drawn(skin.mesh(f"body_meta_mesh_{cut}"), tint="skin", slot="Body", hidden_by=covering("body"))
    for half in ("bottom", "top"):
        yield Drawn(skin.mesh(f"underwear_{half}_mesh"), hidden_by=("Body",))
    covers = cover_of(armour.get("Head"))._asdict()
    for kind in STYLE_KINDS:
        bare, cover = Drawn(style=kind, tint="hair", hidden_by=covering("head")), covers.get(kind, "none")
        if cover != "none":
            yield replace(bare, cover=cover, slot="Head")
            bare = replace(bare, hidden_by=(*bare.hidden_by, "Head"))
        yield bare


def _form(people: People, item: Element, skin: PersonSkin, is_gloved: bool) -> str:
    """The first of the item's meshes that exists, in the game's order for this wearer."""
    is_woman = skin.is_female and skin.maturity in ("adult", "teenager")
    if is_woman and says(item.find("ItemComponent/Armor"), "has_gender_variations", default=True):
        suffixes = ["_female", "_converted_slim" if is_gloved else "_converted"]
    else:
        suffixes = ["_male", *["_slim"] * is_gloved]
    mesh = item.get("mesh", "")
    return next(filter(people.delivery.has_mesh, (mesh + suffix for suffix in suffixes)), mesh)


def _remark(people: People, item: Element, mesh: str) -> str:
    if item.tag == "CraftedItem":
        return "The game makes it from crafting pieces. A plain rod stands for it."
    if not people.delivery.has_mesh(mesh):
        return f'Its mesh "{mesh}" is in no package that was loaded.'
    return "The game also gives it the team's colours." if says(item.find("Flags"), "UseTeamColor") else ""
