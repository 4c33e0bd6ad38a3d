"""Who a module can put on screen as one race: its skins, troops and heroes, and what they wear. All from its XML."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from lxml.etree import tostring

from physics import BIPED
from race_xml import (
    ACTION_SETS,
    BODY_PROPERTIES,
    ITEMS,
    MONSTERS,
    ROSTERS,
    SKINS,
    TROOPS,
    Element,
    item_of,
    kind_of,
    name_of,
    number,
)
from racekit.preview.delivery import Delivery
from reframe import as_it_is
from rig import Body, OwnBones, Physics, Skeleton
from rig.human import HUMAN, HUMAN_SCALE
from tpactool import kinds, read_physics, read_skeleton

Colour = tuple[float, float, float]
STYLE_KINDS = ("hair", "beard", "eyebrow")
# Each maturity, and the age at which the next begins.
_MATURITIES = {"toddler": 5, "child": 10, "tween": 16, "teenager": 21, "adult": math.inf}
_CASTS = ((TROOPS, "Campaign"), (TROOPS, "CustomGame"), ("MPCharacters", "MultiplayerGame"))


def says(element: Element | None, attribute: str, default: bool = False) -> bool:
    text = "" if element is None else element.get(attribute, "").strip().lower()
    return text == "true" if text else default


@dataclass(frozen=True)
class Slider:
    id: str
    name: str
    group: str  # "-1" for those that the face editor does not offer
    channel: int
    low: float
    high: float
    hides_ears: bool


@dataclass(frozen=True)
class Girth:
    """How weight or build scales a bone's skin along one of its axes."""

    key: str
    bone: int
    axis: int
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class PersonSkin:
    element: Element
    bone_types: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.element.get("name", "")

    @property
    def is_female(self) -> bool:
        return self.element.get("gender") == "1"

    @property
    def maturity(self) -> str:
        return self.element.get("mesh_maturity_type", "adult")

    @property
    def label(self) -> str:
        if self.maturity == "adult":
            return "Woman" if self.is_female else "Man"
        return f"{'Girl' if self.is_female else 'Boy'}, {self.maturity}"

    @property
    def min_scale(self) -> float:
        return number(self.element, "min_scale", HUMAN_SCALE)

    def mesh(self, slot: str) -> str:
        return self.element.get(slot, "")

    @cached_property
    def sliders(self) -> list[Slider]:
        return [
            Slider(
                key.get("id", ""),
                name_of(key) or key.get("id", ""),
                key.get("group_id", ""),
                int(number(key, "key_time_point", 0)),
                number(key, "key_min", 0),
                number(key, "key_max", 0),
                says(key, "auto_activate_when_ears_are_hidden") and key.get("group_id") == "-1",
            )
            for key in self.element.iterfind("deform_keys/deform_key[@key_min]")
        ]

    @cached_property
    def girths(self) -> list[Girth]:
        return [
            Girth(
                key,
                self.bone_types.index(kind),
                "xyz".index(axis),
                number(row, "key_min", 1),
                number(row, "key_max", 1),
            )
            for key in ("weight", "build")
            for row in self.element.iterfind(f"deform_keys/deform_key[@id='{key}']/bone_scales/bone_scale")
            if (kind := row.get("bone_type", "?")) in self.bone_types
            and (axis := row.get("axis", "")) in ("x", "y", "z")
        ]

    @cached_property
    def styles(self) -> dict[str, list[dict[str, str]]]:
        """Each entry of each list, as its mesh under each cover type."""

        def forms(entry: Element) -> dict[str, str]:
            covered = {
                name.removeprefix("cover_"): mesh for name, mesh in entry.items() if name.startswith("cover_type")
            }
            return {cover: mesh for cover, mesh in {"none": entry.get("name", ""), **covered}.items() if mesh}

        return {kind: list(map(forms, self.element.iterfind(f"{kind}_meshes/{kind}_mesh"))) for kind in STYLE_KINDS}

    def gradient(self, kind: str) -> list[Colour]:
        """At least two points. With none that can be read, white."""
        points: list[Colour] = []
        for point in self.element.iterfind(f"{kind}_color_gradient_points/*"):
            try:
                red, green, blue = (min(max(0.0, float(part)), 4.0) for part in point.get("point", "").split(","))
            except ValueError:
                continue
            points.append((red, green, blue))
        return points if points[1:] else (points or [(1.0, 1.0, 1.0)]) * 2


@dataclass(frozen=True)
class Outfit:
    kind: str  # Battle, Civilian or Stealth
    items: Mapping[str, str]  # slot -> item id


@dataclass(frozen=True, eq=False)
class Member:
    id: str
    name: str
    is_hero: bool
    is_female: bool
    age: float | None  # a hero's own; the others take their face's
    face: Element | None  # the <BodyProperty> that it names, or its own <face>
    outfits: tuple[Outfit, ...]
    is_new: bool  # added by the module


class People:
    def __init__(self, delivery: Delivery, race: str) -> None:
        self._loaded, self.race = delivery, race
        self._tables: dict[tuple[str, str], dict[str, Element]] = {}

    @property
    def cache_key(self) -> object:
        """All of the XML that says how its people look and move. The picture is drawn again when this changes."""
        worn = {id for person in self.persons for outfit in person.outfits for id in outfit.items.values()}
        rows = [*self._skin_elements, *self.items, *map(self.item, sorted(worn)), *(one.face for one in self.persons)]
        texts = [None if row is None else tostring(row) for row in rows]
        return self.race, texts, [replace(one, face=None) for one in self.persons], repr(self.bindings)

    def _table(self, xml_id: str, game_type: str = "Campaign") -> dict[str, Element]:
        if (xml_id, game_type) not in self._tables:
            rows = self._loaded.root(xml_id, game_type).iterfind("*[@id]")
            self._tables[xml_id, game_type] = {row.attrib["id"]: row for row in rows}
        return self._tables[xml_id, game_type]

    def _find(self, xml_id: str, id: str) -> Element | None:
        """In a campaign, or else in another game type for which the module has files of its own."""
        others = (kind for _, kind in _CASTS[1:] if self._has_more(xml_id, kind))
        found = (self._table(xml_id, kind).get(id) for kind in ("Campaign", *others))
        return next((row for row in found if row is not None), None)

    def _has_more(self, xml_id: str, game_type: str) -> bool:
        campaign = self._loaded.steps(xml_id, "Campaign")
        return any(step not in campaign for step in self._loaded.steps(xml_id, game_type))

    @cached_property
    def _skin_elements(self) -> list[Element]:
        race = self._table(SKINS).get(self.race)
        return [] if race is None else race.findall("skin")

    @cached_property
    def _rig(self) -> tuple[Skeleton, Physics | None, OwnBones | None]:
        """Poses are made for the human's bones, so a skeleton with other bones or axes is shown on a stand-in."""
        # The game draws the skeleton of the combat set, whatever the skins say.
        name = next(filter(None, (row.get("skeleton") for row in (*self._combat_sets, *self._skin_elements))), "")
        entry = self._loaded.scope.assets.find(kinds.SKELETON, name)
        if entry is None or entry.guid == kinds.HUMAN_SKELETON:
            return HUMAN, None, None
        item = self._loaded.index.load(entry)
        physics = read_physics(item) if item.segment(kinds.SKELETON_PHYSICS) else Physics((), ())
        reframed, own = as_it_is(Body(read_skeleton(item), ()))
        return reframed.body.skeleton, own.capsules_on_stand_in(physics) if own else physics, own

    @property
    def own_bones(self) -> OwnBones | None:
        return self._rig[2]

    @cached_property
    def delivery(self) -> Delivery:
        return self._loaded.on_stand_in(self.own_bones) if self.own_bones else self._loaded

    @property
    def skeleton(self) -> Skeleton:
        return self._rig[0]

    @property
    def physics(self) -> Physics | None:
        """None on the human's skeleton."""
        return self._rig[1]

    @cached_property
    def skins(self) -> list[PersonSkin]:
        """From the oldest to the youngest, each male before the female."""
        types = tuple(bone.bone_type for bone in (self.physics or BIPED.physics).bones)
        skins = (PersonSkin(element, types) for element in self._skin_elements)
        return sorted(skins, key=lambda skin: (-_MATURITIES.get(skin.maturity, 0), skin.is_female))

    def skin_at(self, is_female: bool, age: float) -> PersonSkin:
        maturity = next(name for name, end in _MATURITIES.items() if age < end)
        return min(self.skins, key=lambda skin: (skin.is_female != is_female, skin.maturity != maturity))

    def min_scale_at(self, is_female: bool, age: float) -> float:
        """Until it is adult, it grows toward the next skin's."""
        start, end = next(ages for ages in pairwise([0, *_MATURITIES.values()]) if age < ages[1])
        own = self.skin_at(is_female, age).min_scale
        if end == math.inf:
            return own
        return own + max(age - start, 0) / (end - start) * (self.skin_at(is_female, end).min_scale - own)

    @cached_property
    def monster(self) -> dict[str, str]:
        """Where it differs from the human's."""
        own, human = (self._find(MONSTERS, id) for id in (self.race, "human"))
        values, usual = (dict(_values(monster)) for monster in (own, human))
        return {name: value for name, value in values.items() if usual.get(name) != value and name != "id"}

    @cached_property
    def _combat_sets(self) -> list[Element]:
        """The set of its Monster, then that set's bases."""
        sets, monster = self._table(ACTION_SETS), self._find(MONSTERS, self.race)
        name = (monster is not None and monster.get("action_set")) or f"as_{self.race}_warrior"
        chain: dict[str, Element] = {}
        while name in sets and name not in chain:
            chain[name] = sets[name]
            name = sets[name].get("base_set", "")
        return list(chain.values())

    @cached_property
    def bindings(self) -> dict[str, str]:
        """The clip of each action in battle."""
        rows = (row for found in reversed(self._combat_sets) for row in found.iterfind("action[@type][@animation]"))
        return {row.attrib["type"]: row.attrib["animation"] for row in rows if row.attrib["animation"]}

    def item(self, id: str) -> Element | None:
        return self._find(ITEMS, id)

    @cached_property
    def items(self) -> list[Element]:
        """Those with a mesh in the module's packages, but for the ones named for another of its races."""
        if not self.delivery.steps(ITEMS):
            return []
        own = self.delivery.own_index
        rows = (row for row in self._table(ITEMS).values() if own.find(kinds.METAMESH, row.get("mesh", "")))
        return [row for row in rows if self.owns(row.attrib["id"]) and self.owns(row.attrib["mesh"])]

    def owns(self, name: str) -> bool:
        """Whether a name in the module is for this race or for all: a race's names begin with its id."""
        owners = [race for race in self._table(SKINS) if name.startswith(f"{race}_") and race != "human"]
        return max(owners, key=len, default=self.race) == self.race

    @cached_property
    def persons(self) -> list[Member]:
        found: dict[str, tuple[Element, bool]] = {}
        for xml_id, game_type in _CASTS:
            if self._has_more(xml_id, game_type) or (
                game_type == "Campaign" and self.delivery.steps(xml_id, game_type)
            ):
                for id, row in self._table(xml_id, game_type).items():
                    if row.get("race") == self.race and not says(row, "is_obsolete"):
                        found.setdefault(id, (row, self.delivery.adds(row, xml_id, game_type)))
        return [self._person(*each) for each in found.values()] if self.skins else []

    def _person(self, row: Element, is_new: bool) -> Member:
        template = row.find("face/face_key_template")
        named = None if template is None else self._find(BODY_PROPERTIES, template.get("value", "").partition(".")[2])
        face = row.find("face") if named is None else named
        is_hero = says(row, "is_hero") or row.get("occupation") == "Wanderer"
        age = number(row, "age", 30) if is_hero and "age" in row.attrib else None
        id = row.attrib["id"]
        return Member(id, name_of(row) or id, is_hero, says(row, "is_female"), age, face, self._outfits(row), is_new)

    def _outfits(self, person: Element) -> tuple[Outfit, ...]:
        rosters, singles = [], {}
        for row in (*person.iterfind("Equipments/*"), *person.iterfind("equipments/*")):
            if "slot" in row.attrib:
                singles[row.attrib["slot"]] = item_of(row)
            elif row.tag != "EquipmentSet":
                rosters.append(row)
            elif (shared := self._find(ROSTERS, row.get("id", ""))) is not None:
                rosters += [each for each in shared.iterfind("EquipmentSet") if kind_of(each) == kind_of(row)]
        outfits = (
            Outfit(kind_of(roster), {row.attrib["slot"]: item_of(row) for row in roster.iterfind("*[@slot]")} | singles)
            for roster in rosters
        )
        return tuple(outfits) or (Outfit("Battle", singles),)


def _values(monster: Element | None) -> Iterator[tuple[str, str]]:
    for part in () if monster is None else monster.iter("*"):
        prefix = "" if part.tag in ("Monster", "Flags") else f"{part.tag!s} "
        yield from ((prefix + name, value) for name, value in part.items())
