"""The names of the assets that the audited races use. Props, mounts and scenery are not the audit's business."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property

from audit import numbers
from audit.action_sets import HUMAN_SKELETON, Binding
from audit.race_data import RaceData
from audit.races import SKIN_MESHES, AuditedRace
from race_xml import ACTION_SETS, SKINS, XmlFile
from tpactool import Entry, kinds

BODY_SLOTS = ("body_meta_mesh", "legs_mesh", "hands_mesh", "face_meta_mesh")
_MAN_SCALE = 1.07


@dataclass(frozen=True, eq=False)
class SkinAssets:
    """A skeleton with the meshes that one or more skins put on it."""

    race: str  # Empty for one that a stylesheet makes, when there is no game to run it on.
    skeleton: str
    meshes: dict[str, str]  # By slot.
    has_deform_keys: bool = False
    scale: float = 1.0  # Beside Native's man.
    combat_set: str = ""
    monster_bones: dict[str, str] = field(default_factory=dict)  # By the Monster's attribute.

    @property
    def body(self) -> list[str]:
        """The meshes that are drawn together on a naked character."""
        return list(dict.fromkeys(filter(None, map(self.meshes.get, BODY_SLOTS))))

    @property
    def is_whole_body(self) -> bool:
        """One placeholder fills the slots of head, hands and feet."""
        return len(self.body) == 2 and len({self.meshes.get(slot) for slot in BODY_SLOTS[1:]}) == 1


@dataclass(frozen=True)
class Reach:
    scope: RaceData
    own_entries: list[Entry]  # Of the packages. They are needed only with no game.

    @cached_property
    def looks(self) -> list[SkinAssets]:
        named = [] if self.scope.game else _named_in_stylesheets(self.scope, SKINS, self.own_entries)
        return [*(look for race in self.scope.races for look in _looks(race)), *_stylesheet_looks(named)]

    @cached_property
    def clips(self) -> dict[str, list[Binding]]:
        scope, clips = self.scope, dict[str, list[Binding]]()
        for binding in scope.new_bindings:
            if binding.clip and (binding.set in scope.race_sets or (not scope.game and not binding.set.whole)):
                clips.setdefault(binding.clip, []).append(binding)
        for entry in () if scope.game else _named_in_stylesheets(scope, ACTION_SETS, self.own_entries):
            if entry.kind == kinds.CLIP:
                clips.setdefault(entry.name, [])
        return clips

    @property
    def skeletons(self) -> list[str]:
        return list(dict.fromkeys(look.skeleton for look in self.looks if look.skeleton not in ("", HUMAN_SKELETON)))

    @property
    def meshes(self) -> list[str]:
        return list(dict.fromkeys(name for look in self.looks for name in look.meshes.values()))

    @property
    def names(self) -> set[tuple[bytes, str]]:
        by_kind = {kinds.SKELETON: self.skeletons, kinds.METAMESH: self.meshes, kinds.CLIP: list(self.clips)}
        return {(kind, name.lower()) for kind, names in by_kind.items() for name in names}


def _looks(race: AuditedRace) -> list[SkinAssets]:
    bones = race.monster.bones if race.monster else {}
    bare = SkinAssets(
        race.id, race.skeleton, {}, combat_set=race.combat_set.id if race.combat_set else "", monster_bones=bones
    )
    looks: dict[object, SkinAssets] = {}
    for skin in sorted(race.skins, key=lambda skin: skin.get("mesh_maturity_type") != "adult"):
        meshes = {slot: name for slot in SKIN_MESHES if (name := skin.get(slot))}
        has_keys = skin.find("deform_keys/*") is not None
        scale = max(numbers.decimal(skin.get("min_scale")) or 0, 0) / _MAN_SCALE or 1.0
        looks.setdefault(
            (has_keys, *meshes.items()), replace(bare, meshes=meshes, has_deform_keys=has_keys, scale=scale)
        )
    return list(looks.values()) or [bare]


def _named_in_stylesheets(scope: RaceData, xml_id: str, own_entries: list[Entry]) -> list[Entry]:
    files = (scope.read(e.stylesheet, e.module) for e in scope.own_entries if e.id == xml_id and e.stylesheet)
    words = {word for file in files if isinstance(file, XmlFile) for word in re.findall(r"[\w.-]+", file.text.decode())}
    return [entry for entry in own_entries if entry.name in words]


def _stylesheet_looks(named: list[Entry]) -> list[SkinAssets]:
    """Which mesh goes on which skeleton is not known, so each is checked by itself."""
    skeletons = [entry.name for entry in named if entry.kind == kinds.SKELETON]
    meshes = {entry.name: entry.name for entry in named if entry.kind == kinds.METAMESH}
    return [*(SkinAssets("", name, {}) for name in skeletons), *([SkinAssets("", "", meshes)] if meshes else [])]
