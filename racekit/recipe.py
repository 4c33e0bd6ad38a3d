"""The keys of a race's recipe: `race.toml`, or the same thing made in code."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from race_xml import (
    Armour,
    AttributeTables,
    BodyKind,
    CampaignSpec,
    Clan,
    CopyTroops,
    Hero,
    NewTroop,
    RaceSpec,
    Selection,
    SwitchTroops,
    TroopChanges,
    TroopSpec,
    check_race_count,
    module_version,
)
from racekit_common import RacekitError

Metres = Annotated[float, Meta(gt=0, le=10)]
Points = Annotated[int, Meta(ge=0, le=1000)]
RECIPE_FILE = "race.toml"
FORMAT = 1
TALLEST = 20  # metres


def is_preset(model: str | Path) -> bool:
    """A bare word names a generated body."""
    return str(model).isidentifier()


def is_blobber(model: str | Path) -> bool:
    """Whether it is a preset, a manifest or a file of knobs."""
    return is_preset(model) or Path(model).suffix.lower() in (".json", ".toml")


class MorphsRecipe(Struct, frozen=True, kw_only=True):
    shape_keys: dict[str, str] = {}  # face channel -> the model's key
    head_donor: str | None = None  # default: Native's head, when the game has it
    hand_donor: str | None = None
    hands: bool = True  # False writes no hand channels, and hands that are always closed


class TroopRecipe(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A new troop (`id`), copies of the game's (`copy`), or the game's own made this race (`switch`).

    A plain id in `copy` or `switch` stands for that troop with its whole upgrade tree.
    """

    id: str | None = None
    copy: str | Selection | None = None
    switch: str | Selection | None = None
    armour: Armour = "auto"
    name: str = ""
    like: str = NewTroop.like
    level: Annotated[int, Meta(ge=1, le=100)] | None = None
    culture: str | None = None
    group: str | None = None
    female: bool | None = None
    skills: dict[str, int] = {}
    outfits: tuple[dict[str, str], ...] = ()
    upgrades: tuple[str, ...] = ()
    swaps: dict[str, str] = {}  # an item's id, a pattern or a slot -> an item, or "" for none
    rename: str = ""  # a pattern of {race} and {name}
    rename_words: dict[str, str] = {}
    add_levels: Annotated[int, Meta(ge=-50, le=50)] = 0

    def spec(self) -> TroopSpec:
        chosen = self.copy or self.switch
        changes = TroopChanges(self.rename, self.rename_words, self.swaps, self.add_levels)
        if self.id and not chosen:
            if changes.renames or changes.add_levels:
                raise RacekitError(
                    f"{self.id} is a new troop, and rename and add_levels are for copy and switch.",
                    "Give it a name and a level.",
                )
            details = (self.level, self.culture, self.group, self.female, self.skills, self.outfits, self.upgrades)
            return NewTroop(self.id, self.name, self.like, *details, self.armour, changes)
        rest = replace(self, armour="auto", swaps={}, rename="", rename_words={}, add_levels=0)
        if chosen and rest in (TroopRecipe(copy=chosen), TroopRecipe(switch=chosen)):
            selection = Selection(trees=(chosen,)) if isinstance(chosen, str) else chosen
            return (CopyTroops if self.copy else SwitchTroops)(selection, self.armour, changes)
        raise RacekitError(
            "A [[troops]] table must have exactly one of id, copy and switch, and only armour, swaps, rename, "
            "rename_words and add_levels go with the last two.",
            'Write id = "..." for a new troop, or copy = "imperial_recruit", each under its own [[troops]].',
        )


class PieceRecipe(Struct, frozen=True, kw_only=True):
    """One file as one item."""

    file: str
    mesh: str | None = None  # which, when the file holds several pieces
    id: str | None = None  # Default: RACE_MESH.
    name: str = ""
    slot: Literal["Head", "Body", "Leg", "Gloves", "Cape"] | None = None  # Default: by where it sits.
    covers: tuple[Literal["head", "body", "hands", "legs"], ...] = ()
    weight: Annotated[float, Meta(ge=0, le=1000)] | None = None
    material: Literal["None", "Cloth", "Leather", "Chainmail", "Plate"] | None = None
    head_armor: Points | None = None
    body_armor: Points | None = None
    arm_armor: Points | None = None
    leg_armor: Points | None = None
    blobber_slot: str | None = None  # makes it a rigid piece
    drawn_for: tuple[Metres, Metres, Metres] | None = None  # the size of the slot that it was drawn around
    like: str | None = None  # the game's item that gives the values which are not given
    sold: bool | None = None  # Default: as [armour] says.

    def armour_values(self) -> dict[str, int]:
        names = ("head_armor", "body_armor", "arm_armor", "leg_armor")
        return {name: value for name in names if (value := getattr(self, name)) is not None}


class ArmourRecipe(Struct, frozen=True, kw_only=True):
    worn: bool = True  # what the race's own troops wear
    items: tuple[str, ...] = ()
    cultures: tuple[str, ...] = ()
    troops: tuple[str, ...] = ()  # each with its upgrade tree
    files: tuple[str, ...] = ()
    pieces: tuple[PieceRecipe, ...] = ()
    sold: bool = False  # in shops

    def file_patterns(self) -> list[str]:
        return [*self.files, *(piece.file for piece in self.pieces)]

    def located(self, locate: Callable[[str], str]) -> Self:
        pieces = tuple(replace(piece, file=locate(piece.file)) for piece in self.pieces)
        return replace(self, files=tuple(map(locate, self.files)), pieces=pieces)


WeaponKindName = Literal[
    "dagger", "sword", "axe", "mace", "two_handed_sword", "two_handed_axe", "two_handed_mace", "spear", "polearm",
    "staff", "shield",
]  # fmt: skip


class WeaponRecipe(Struct, frozen=True, kw_only=True):
    id: str
    mesh: str | None = None  # of the body's model, or of `file`. Default: the model's one prop, or the whole file.
    file: str | None = None
    name: str = ""
    like: str | None = None
    kind: WeaponKindName | None = None
    length: Annotated[float, Meta(ge=0.1, le=8)] | None = None  # metres in game
    grip: Annotated[float, Meta(ge=0, le=0.9)] | None = None  # a share of the length, from the butt
    flip: bool = False
    sold: bool = False
    weight: Annotated[float, Meta(gt=0, le=1000)] | None = None
    speed: Annotated[int, Meta(ge=10, le=200)] | None = None
    swing_damage: Points | None = None
    thrust_damage: Points | None = None
    hit_points: Annotated[int, Meta(ge=1, le=30_000)] | None = None


class VoiceRecipe(Struct, frozen=True, kw_only=True):
    pitch: Annotated[float, Meta(ge=0.5, le=2)] | None = None  # Default: by the race's size.
    sounds: str | None = None  # a folder


class BodyRecipe(Struct, frozen=True):
    model: str
    height: Annotated[float, Meta(ge=0.2, le=TALLEST)] | None = None
    skeleton: Literal["own", "human"] = "own"
    layout: Literal["auto", "whole", "parts"] = "auto"  # parts for a race with heroes or hair files, else whole
    posture: Literal["keep", "aim"] = "keep"
    size_in: Literal["skin", "skeleton"] = "skin"
    bones: dict[str, str] = {}
    keep_meshes: tuple[str, ...] = ()
    drop_meshes: tuple[str, ...] = ()
    triangles: Annotated[int, Meta(ge=500)] | None = None
    up: str | None = None  # for a mesh with no rig, as are the next two; in the file's axes and units
    forward: str | None = None
    joints: dict[str, tuple[float, float, float]] = {}
    keep_bones: bool | tuple[str, ...] = False
    cloth: tuple[str, ...] = ()  # names or patterns, of meshes or bones
    race: str | None = None  # for a package or a module that has several
    skin: str | None = None  # the name of one of that race's skins. Default: the man's.


class AdoptRecipe(Struct, frozen=True):
    """A race that another module defines."""

    module: str  # its folder, or the id of an installed one
    race: str = ""  # Default: the recipe's id.


class ClipsRecipe(Struct, frozen=True, kw_only=True):
    files: tuple[str, ...] = ()
    roles: dict[str, str] = {}
    actions: dict[str, str] = {}
    mirror: tuple[str, ...] = ()  # names or patterns
    human_set: Literal["auto", "inherit", "retarget"] = "auto"
    stance: str | None = None
    bones: dict[str, str] = {}


class PhysicsRecipe(Struct, frozen=True, kw_only=True):
    donor: str | None = None


class LooksRecipe(Struct, frozen=True, kw_only=True):
    skin_tones: tuple[str, ...] = ()  # multipliers of the textures
    hair_colours: tuple[str, ...] = ()
    hair: tuple[str, ...] = ()  # files or patterns, a style each
    beards: tuple[str, ...] = ()


class AttributesRecipe(Struct, frozen=True, kw_only=True):
    """By a skin's name, a troop's or an item's id, or a pattern with *: a table of XML attributes."""

    skins: dict[str, Any] = {}
    troops: dict[str, Any] = {}
    items: dict[str, Any] = {}

    def tables(self) -> AttributeTables:
        return AttributeTables(self.skins, self.troops, self.items)


class CampaignRecipe(Struct, frozen=True, kw_only=True):
    player: bool = False  # a new campaign starts as the race
    cultures: tuple[str, ...] = ()  # all their people become the race
    taverns: tuple[str, ...] = ()  # these cultures' towns hire out the race's troops
    bandits: tuple[str, ...] = ()  # the race's troops join these bandits' bands
    troops: tuple[str, ...] = ()  # which, for both. Default: the first of each tree.
    armour: Armour = "auto"  # of the cultures' people, and the default for heroes


class OutputRecipe(Struct, frozen=True, kw_only=True):
    xml: Literal["plain", "xslt"] | None = None
    sets: Literal["inherit", "standalone"] = "inherit"
    packages: Literal["published", "editor"] = "published"
    module: str | None = None  # shared with the races beside it that name the same one
    version: str | None = None
    depends: tuple[str, ...] = ()  # ids of modules, beyond the game's own that it needs
    runtime: Literal["auto"] | bool = "auto"


class Recipe(Struct, frozen=True):
    """The keys of `race.toml`. Paths in a recipe made in code are relative to the working folder."""

    id: str
    name: str = ""
    scale: Annotated[float, Meta(ge=0.1, le=10)] | None = None
    body: BodyRecipe | None = None
    female: BodyRecipe | None = None
    monster: dict[str, Any] = {}
    physics: PhysicsRecipe = PhysicsRecipe()
    morphs: MorphsRecipe = MorphsRecipe()
    clips: ClipsRecipe | None = None
    armour: ArmourRecipe | None = None
    troops: tuple[TroopRecipe, ...] = ()
    output: OutputRecipe = OutputRecipe()
    texture_folders: tuple[str, ...] = ()  # where models may take textures from, besides their own folders
    format: Annotated[int, Meta(ge=1)] = FORMAT
    looks: LooksRecipe = LooksRecipe()
    attributes: AttributesRecipe = AttributesRecipe()
    campaign: CampaignRecipe = CampaignRecipe()
    heroes: tuple[Hero, ...] = ()
    clans: tuple[Clan, ...] = ()
    weapons: tuple[WeaponRecipe, ...] = ()
    voice: VoiceRecipe = VoiceRecipe()
    child: BodyRecipe | None = None
    adopt: AdoptRecipe | None = None

    @property
    def race(self) -> str:
        """The race's id in the game. An add-on's own id names only its module."""
        return (self.adopt and self.adopt.race) or self.id

    def spec(self) -> RaceSpec:
        """What the race's XML says before any body or clip is built."""
        return RaceSpec(
            self.race,
            self.name,
            monster=self.monster,
            sets=self.output.sets,
            troops=tuple(troop.spec() for troop in self.troops),
            refits_worn=self.armour.worn if self.armour else bool(self.troops) or not self.campaign_spec.is_empty,
            skin_tones=self.looks.skin_tones,
            hair_colours=self.looks.hair_colours,
            attributes=self.attributes.tables(),
            campaign=self.campaign_spec,
        )

    @property
    def bodies(self) -> dict[BodyKind, BodyRecipe]:
        """The man's comes first, as the others are fitted onto its skeleton."""
        tables: dict[BodyKind, BodyRecipe | None] = {"man": self.body, "woman": self.female, "child": self.child}
        return {kind: body for kind, body in tables.items() if body}

    @property
    def own_skeleton(self) -> bool:
        return self.body is not None and self.body.skeleton == "own"

    @property
    def campaign_spec(self) -> CampaignSpec:
        keys = self.campaign
        return CampaignSpec(
            keys.cultures, keys.taverns, keys.bandits, keys.troops, keys.armour, self.heroes, self.clans
        )

    @property
    def has_heroes(self) -> bool:
        return self.campaign.player or self.campaign_spec.has_heroes

    @property
    def needs_runtime(self) -> bool:
        """Whether `runtime = "auto"` compiles it."""
        return self.has_heroes

    def file_patterns(self) -> list[str]:
        """The paths, some with wildcards, that it names."""
        named = [
            *(body.model for body in self.bodies.values() if not is_preset(body.model)),
            *self.looks.hair,
            *self.looks.beards,
            self.physics.donor,
            self.voice.sounds,
            *(weapon.file for weapon in self.weapons),
            *(self.clips.files if self.clips else ()),
        ]
        return [path for path in named if path] + (self.armour.file_patterns() if self.armour else [])


def module_settings(recipes: Sequence[Recipe]) -> tuple[str | None, list[str]]:
    """The version and the dependencies of the module that these races share."""
    check_race_count(len(recipes))
    versions = {module_version(each.output.version): each.id for each in recipes if each.output.version}
    if len(versions) > 1:
        given = " and ".join(f"{version} ({race})" for version, race in versions.items())
        raise RacekitError(f"The races of one module give it the versions {given}.", "Keep version in one recipe.")
    return next(iter(versions), None), [name for each in recipes for name in each.output.depends]
