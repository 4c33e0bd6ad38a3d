"""The names of the assets that the audited races use. Props, mounts and scenery are not the audit's business."""

import re
from dataclasses import dataclass, field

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

    race: AuditedRace | None  # None for one that a stylesheet makes, when there is no game to run it on.
    skeleton: str
    meshes: dict[str, str]  # By slot.
    has_deform_keys: bool = False
    scale: float = 1.0  # Beside Native's man.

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
    looks: list[SkinAssets] = field(default_factory=list)
    clips: dict[str, list[Binding]] = field(default_factory=dict)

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


def find_reach(scope: RaceData, own_entries: list[Entry]) -> Reach:
    reach = Reach([look for race in scope.races for look in _looks(race)])
    for binding in scope.new_bindings:
        if binding.clip and (binding.set in scope.race_sets or (not scope.game and not binding.set.whole)):
            reach.clips.setdefault(binding.clip, []).append(binding)
    if not scope.game:
        reach.looks.extend(_stylesheet_looks(_named_in_stylesheets(scope, SKINS, own_entries)))
        for entry in _named_in_stylesheets(scope, ACTION_SETS, own_entries):
            if entry.kind == kinds.CLIP:
                reach.clips.setdefault(entry.name, [])
    return reach


def _looks(race: AuditedRace) -> list[SkinAssets]:
    looks: dict[object, SkinAssets] = {}
    for skin in sorted(race.skins, key=lambda skin: skin.get("mesh_maturity_type") != "adult"):
        meshes = {slot: name for slot in SKIN_MESHES if (name := skin.get(slot))}
        has_keys = skin.find("deform_keys/*") is not None
        scale = max(numbers.decimal(skin.get("min_scale")) or 0, 0) / _MAN_SCALE or 1.0
        looks.setdefault((has_keys, *meshes.items()), SkinAssets(race, race.skeleton, meshes, has_keys, scale))
    return list(looks.values()) or [SkinAssets(race, race.skeleton, {})]


def _named_in_stylesheets(scope: RaceData, xml_id: str, own_entries: list[Entry]) -> list[Entry]:
    files = (scope.read(e.stylesheet, e.module) for e in scope.own_entries if e.id == xml_id and e.stylesheet)
    words = {word for file in files if isinstance(file, XmlFile) for word in re.findall(r"[\w.-]+", file.text.decode())}
    return [entry for entry in own_entries if entry.name in words]


def _stylesheet_looks(named: list[Entry]) -> list[SkinAssets]:
    """Which mesh goes on which skeleton is not known, so each is checked by itself."""
    skeletons = [entry.name for entry in named if entry.kind == kinds.SKELETON]
    meshes = {entry.name: entry.name for entry in named if entry.kind == kinds.METAMESH}
    return [*(SkinAssets(None, name, {}) for name in skeletons), *([SkinAssets(None, "", meshes)] if meshes else [])]
