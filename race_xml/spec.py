"""Everything that a race's XML is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal, NamedTuple

from race_xml.ids import name_from_id

HUMAN_SKELETON = "human_skeleton"
MESH_SLOTS = (
    "body_meta_mesh", "body_meta_mesh_shoulders", "body_meta_mesh_upperbody", "legs_mesh", "hands_mesh",
    "face_meta_mesh", "underwear_bottom_mesh", "underwear_top_mesh",
)  # fmt: skip


@dataclass(frozen=True)
class WholeBody:
    """One mesh for everything, and a hidden one for the other seven slots."""

    mesh: str
    placeholder: str


StyleKind = Literal["hair", "beard", "eyebrow"]


class Style(NamedTuple):
    mesh: str
    covered: str | None  # Its form for under a helmet.


@dataclass(frozen=True)
class Parts:
    """A metamesh for each slot. Human hair, beards and eyebrows fit only the human's head, so they are left out."""

    body: str
    head: str
    hands: str
    feet: str
    shoulders: str | None = None  # What some armour shows of the body. Default: all of it.
    upperbody: str | None = None
    face_material: str | None = None  # Default: the human's.
    mouth_material: str | None = None
    key_ranges: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # Deform key id: its min and max.
    styles: Mapping[StyleKind, tuple[Style, ...]] = field(default_factory=dict)
    never_hidden: tuple[str, ...] = ()  # Of "body" and "legs": those that contain a tail, wings or second arms.


Meshes = WholeBody | Parts
BodyKind = Literal["man", "woman", "child"]


@dataclass(frozen=True)
class SkinBody:
    """What the skins of one kind of person show."""

    kind: BodyKind
    meshes: Meshes
    scale: float | None = (
        None  # The adult's min_scale, or the 5-year-old's. Default: in Native's proportion to the race's.
    )


# What becomes of armour that has no RaceItem and does not suit the race as it is. Under "fitted" it is taken off.
# Under "auto" the race gets copies: invisible ones on its own skeleton, else ones that don't hide a whole body.
# "invisible" and "none" apply to all armour.
Armour = Literal["auto", "fitted", "invisible", "none"]


@dataclass(frozen=True)
class Selection:
    """Some of the game's troops. A culture stands for its soldiers, mercenaries, guards and bandits, never heroes."""

    ids: tuple[str, ...] = ()
    trees: tuple[str, ...] = ()  # Each with every troop that it can be upgraded to.
    cultures: tuple[str, ...] = ()


@dataclass(frozen=True)
class TroopChanges:
    """How troops differ from the game's that they are made of."""

    rename: str = ""  # A pattern of {race} and {name}.
    rename_words: Mapping[str, str] = field(default_factory=dict)  # Replaced in the old name first.
    swaps: Mapping[str, str] = field(default_factory=dict)  # An item's id, a pattern or a slot: an item, or "".
    add_levels: int = 0

    @property
    def renames(self) -> bool:
        return bool(self.rename or self.rename_words)


@dataclass(frozen=True)
class NewTroop:
    """What is not given is as in the game's troop `like`, whose upgrades are not taken."""

    id: str
    name: str = ""
    like: str = "imperial_recruit"
    level: int | None = None
    culture: str | None = None
    group: str | None = None
    female: bool | None = None
    skills: Mapping[str, int] = field(default_factory=dict)
    outfits: tuple[Mapping[str, str], ...] = ()  # For battle. Slot: item id.
    upgrades: tuple[str, ...] = ()
    armour: Armour = "auto"
    changes: TroopChanges = TroopChanges()


@dataclass(frozen=True)
class CopyTroops:
    """New troops with the ids RACE_OLD, which upgrade into one another as the old ones do."""

    select: Selection
    armour: Armour = "auto"
    changes: TroopChanges = TroopChanges()


@dataclass(frozen=True)
class SwitchTroops:
    """The game's own troops become the race."""

    select: Selection
    armour: Armour = "auto"
    changes: TroopChanges = TroopChanges()


TroopSpec = NewTroop | CopyTroops | SwitchTroops


@dataclass(frozen=True)
class RaceItem:
    """A copy of one of the game's armour items, which the race's troops wear in its place."""

    source: str
    mesh: str | None = None  # The refitted metamesh. Default: the source's.
    gender_variations: bool | None = None  # Whether `mesh` comes in female cuts too. Default: as the source.
    invisible: bool = False  # Keeps the armour values and shows nothing.
    sold: bool = False


@dataclass(frozen=True)
class NewItem:
    """Armour that the game does not have. Troops name it by its id."""

    id: str
    mesh: str
    slot: str  # Head, Body, Leg, Gloves or Cape
    name: str = ""
    armour: Mapping[str, int] = field(default_factory=dict)  # head_armor, body_armor, arm_armor, leg_armor
    covers: tuple[str, ...] = ()  # The parts that it hides: head, body, hands, legs. A whole body is never hidden.
    weight: float | None = None
    material: str | None = None
    gender_variations: bool = False
    like: str | None = None  # The game's item that gives the values which are not given.
    sold: bool = False


@dataclass(frozen=True)
class NewWeapon:
    """A melee weapon or a shield. A figure that is not given is that of the game's item `like`, or its kind's."""

    id: str
    mesh: str
    kind: str
    centimetres: int  # From the grip to the tip, or a shield's height, before the skin's scale.
    is_round: bool = False  # Of a shield.
    name: str = ""
    like: str | None = None
    sold: bool = False
    weight: float | None = None
    speed: int | None = None
    swing_damage: int | None = None
    thrust_damage: int | None = None
    hit_points: int | None = None


@dataclass(frozen=True)
class Sound:
    type: str  # One of the game's voice types.
    sex: str  # "male", "female", or "" for both
    suffix: str
    data: bytes = field(repr=False)


@dataclass(frozen=True)
class Voice:
    pitch: float = 1.0  # Over the human's.
    sounds: tuple[Sound, ...] = ()


@dataclass(frozen=True)
class Hero:
    """A companion or a lord. What is not given is as in the game's character `like`."""

    id: str
    name: str = ""  # A companion's may hold {FIRSTNAME}, for a name of the culture's.
    role: Literal["companion", "lord"] = "companion"
    story: str = ""
    female: bool = False
    age: int = 30
    culture: str | None = None  # Default: the clan's, else the first that the race turns, else the Empire.
    like: str | None = None  # Default: one of the same role, sex and culture.
    voice: str | None = None
    group: str | None = None
    skills: Mapping[str, int] = field(default_factory=dict)
    traits: Mapping[str, int] = field(default_factory=dict)
    outfit: Mapping[str, str] | None = None  # Slot: item id.
    civilian_outfit: Mapping[str, str] | None = None
    armour: Armour | None = None  # Default: the campaign's.
    lines: Mapping[str, str] = field(default_factory=dict)  # What is said before and after a companion's story.
    count: int | None = None  # How many of a companion can be alive at once.
    clan: str | None = None
    kingdom: str | None = None  # For a clan that has no table of its own.
    spouse: str | None = None
    father: str | None = None
    mother: str | None = None


@dataclass(frozen=True)
class Clan:
    id: str
    name: str = ""
    kind: Literal["noble", "minor", "bandits"] = "noble"
    kingdom: str | None = None  # A noble clan's.
    home: str | None = None  # A settlement's id or English name.
    culture: str | None = None
    tier: int | None = None
    troops: tuple[str, ...] = ()  # Those of its parties. Default: all of the race's.
    banner: str | None = None  # The code that the game's banner editor copies.
    story: str = ""


@dataclass(frozen=True)
class CampaignSpec:
    cultures: tuple[str, ...] = ()  # All their people become the race.
    taverns: tuple[str, ...] = ()  # Cultures whose towns hire out the race's troops.
    bandits: tuple[str, ...] = ()  # The game's bandit clans whose bands the race's troops join.
    troops: tuple[str, ...] = ()  # Those for taverns and bands. Default: the first of each of the race's trees.
    armour: Armour = "auto"  # Of the cultures' people, and the default for heroes and the race's one soldier.
    heroes: tuple[Hero, ...] = ()
    clans: tuple[Clan, ...] = ()

    @property
    def has_heroes(self) -> bool:
        return bool(self.cultures or self.heroes) or any(clan.kind != "bandits" for clan in self.clans)

    @property
    def is_empty(self) -> bool:
        return not (self.cultures or self.taverns or self.bandits or self.heroes or self.clans)


class Cover(NamedTuple):
    """The hair and beard cover types of a `Head` item."""

    hair: str
    beard: str


@dataclass(frozen=True)
class AttributeTables:
    """By a skin's name, a troop's or item's id, or a pattern with *: attributes and their values."""

    skins: dict[str, Any] = field(default_factory=dict)
    troops: dict[str, Any] = field(default_factory=dict)
    items: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class SetChange:
    """An action set of an adopted race that gets other clips or, with a base, a new one."""

    id: str
    base: str | None = None
    clips: Mapping[str, str] = field(default_factory=dict)  # Action: clip, for the rows that it has.
    rows: tuple[Mapping[str, str], ...] = ()  # The attributes of each row that it gains.


@dataclass(frozen=True)
class Adoption:
    """What another module says of its race, as far as an add-on depends on that."""

    module: str
    scale: float  # The man's min_scale.
    skins: tuple[str, ...] = ()  # Their names.
    has_hair: bool = False  # Its skins list hair or beards, which follow the cover types of the game's helmets.
    voices: Mapping[str, bool] = field(default_factory=dict)  # Those that its skins use: whether it is a woman's.
    monsters: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # By id: the sets that it gets.
    measures: Mapping[str, object] = field(default_factory=dict)  # Its Monster's figures and flags.
    parts: Mapping[str, Mapping[str, str]] = field(default_factory=dict)  # Its Monster's Flags and capsules.
    prefix: str = "as_human"  # Of the sets that the game asks for outside battle.
    has_troops: bool = False
    items: tuple[str, ...] = ()  # The mods' own, which are taken to fit the race.
    taken: frozenset[str] = frozenset()  # The mods' ids and assets' names, in lower case.
    # What the add-on adds for a campaign, and its clips:
    lacks_skins: bool = False
    lacks_monsters: tuple[str, ...] = ()  # Suffixes.
    sets: tuple[SetChange, ...] = ()


@dataclass(frozen=True)
class RaceSpec:
    id: str
    name: str = ""
    scale: float | None = None  # The man's min_scale. Default: Native's.
    skeleton: str | None = None  # Default: the human's.
    bodies: tuple[SkinBody, ...] = ()  # A kind that has none gets the man's or, failing that, Native's.
    # Monster attributes, flags and capsules (body_capsule = {radius, pos1, pos2}), as values or as XML text.
    measures: Mapping[str, object] = field(default_factory=dict)
    monster: Mapping[str, object] = field(default_factory=dict)  # The user's, over `measures`.
    sets: Literal["inherit", "standalone"] = "inherit"
    action_clips: Mapping[str, str] = field(default_factory=dict)  # Action: clip. These win over `clip_swaps`.
    clip_swaps: Mapping[str, str] = field(default_factory=dict)  # Native's clip: the race's.
    troops: tuple[TroopSpec, ...] = ()  # Default: one soldier, RACE_warrior.
    items: tuple[RaceItem | NewItem, ...] = ()
    refits_worn: bool = False  # Its troops' armour was to be refitted, so what is not in `items` could not be.
    skin_tones: tuple[str, ...] = ()  # As #rrggbb. Default: white for its own bodies, and Native's for Native's.
    hair_colours: tuple[str, ...] = ()  # The same, for hair and beards.
    attributes: AttributeTables = field(default_factory=AttributeTables)
    weapons: tuple[NewWeapon, ...] = ()
    voice: Voice | None = None  # Default: the human's.
    campaign: CampaignSpec = CampaignSpec()
    cover: Cover | None = None  # Of all its Head items. Default: chosen when the module is generated.
    stand_ins: tuple[RaceItem, ...] = ()  # Copies that its campaign's people need beyond `items`. Found then too.
    adoption: Adoption | None = None  # With one, its skins, Monsters and sets are another module's.

    def new_name(self, ending: str) -> str:
        """For something that racekit makes and names. One that the adopted module has too gets a number."""
        names = (f"{self.id}_{ending}" + (f"_{number}" if number > 1 else "") for number in count(1))
        return next(name for name in names if not (self.adoption and name.lower() in self.adoption.taken))

    @property
    def stem(self) -> str:
        """How the names of its styles, voices and sounds begin."""
        return self.new_name("addon") if self.adoption else self.id

    @property
    def display_name(self) -> str:
        return self.name.strip() or name_from_id(self.id)

    @property
    def every_troop(self) -> tuple[TroopSpec, ...]:
        """Its one default soldier carries its first weapon and its first shield."""
        held = {"Item1" if weapon.kind == "shield" else "Item0": weapon.id for weapon in reversed(self.weapons)}
        changes = TroopChanges(swaps=held)
        armour = "fitted" if self.campaign.armour == "auto" else self.campaign.armour
        soldier = NewTroop(self.new_name("warrior"), self.display_name, armour=armour, changes=changes)
        is_needed = self.items or self.weapons or self.refits_worn or not self.campaign.is_empty
        return self.troops or ((soldier,) if is_needed or not (self.adoption and self.adoption.has_troops) else ())

    @property
    def own_skeleton(self) -> bool:
        return self.skeleton not in (None, HUMAN_SKELETON)

    @property
    def placeholder(self) -> str | None:
        """The hidden mesh of a whole-body race. Any other race has none."""
        return next((body.meshes.placeholder for body in self.bodies if isinstance(body.meshes, WholeBody)), None)

    @property
    def hidden_mesh(self) -> str | None:
        """What its invisible items show. A race with Native's bodies has none."""
        return self.placeholder or (self.new_name("hidden") if self.bodies else None)

    @property
    def never_hidden(self) -> set[str]:
        """The parts that its items must not hide, as in `covers_body`."""
        if self.placeholder:
            return {"head", "body", "hands", "legs"}
        return {part for body in self.bodies if isinstance(body.meshes, Parts) for part in body.meshes.never_hidden}

    @property
    def has_styles(self) -> bool:
        return any(isinstance(body.meshes, Parts) and body.meshes.styles for body in self.bodies)

    def body(self, kind: BodyKind) -> SkinBody | None:
        return next((body for wanted in (kind, "man") for body in self.bodies if body.kind == wanted), None)


def mesh_prefix(race: str, kind: BodyKind) -> str:
    """How the names of a body's meshes and materials begin."""
    return race + {"man": "", "woman": "_female", "child": "_child"}[kind]
