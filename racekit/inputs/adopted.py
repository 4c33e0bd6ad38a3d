"""A race of somebody's module, read as the game would load it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np

from audit import (
    BODY_SLOTS,
    ActionSet,
    ActionSets,
    Monster,
    Monsters,
    Scope,
    game_around,
    named_modules,
    scopes_together,
)
from morphs import is_placeholder
from race_xml import (
    ACTION_SETS,
    HUMAN_SKELETON,
    MONSTERS,
    OFFICIAL_IDS,
    SKINS,
    BodyKind,
    Document,
    Element,
    Game,
    Module,
    find_game,
    find_path,
    number,
    open_game,
)
from racekit.inputs.outline import outlined_document
from racekit_common import RacekitError, did_you_mean, listed, resolved
from rig import Body, Mesh, Skeleton
from rig.human import HUMAN, HUMAN_SCALE
from tpactool import AssetIndex, Entry, Guid, files_under, kinds, loaded_tree, read_body, read_skeleton, tree
from tpactool.formats import MetameshRecord

_SPECK = 0.002  # metres across: what fills a head's unused place for an eye or a mouth
_HIDDEN = 0.1  # metres across: a larger cube in one slot is a head or a foot
_LOADED_FOLDERS = ("ModuleData", "Assets", "AssetPackages", "RuntimeDataCache")
_NATIVE_MESHES = (  # for when there is no game to ask
    *(f"{part}_{sex}_a" for part in ("body", "feet", "hands", "head") for sex in ("male", "female")),
    *("body_male_a_sh", "body_female_a_sh", "box_a", "underwear_male", "underwear_female", "underwear_female_top"),
)
_STYLES = "(hair_meshes | beard_meshes | eyebrow_meshes)/*/@*[name() = 'name' or starts-with(name(), 'cover_type')]"
_MATERIALS = "(face_textures | mouth_textures)/*/@*[name() = 'name' or name() = 'lod_material']"
_KINDS: dict[BodyKind, tuple[str, str]] = {"man": ("0", "adult"), "woman": ("1", "adult"), "child": ("0", "child")}


def is_module(path: str | os.PathLike[str]) -> bool:
    """Whether it is a module's folder or its SubModule.xml."""
    path = Path(path)
    return bool(find_path(path, "SubModule.xml")) if path.is_dir() else path.name.lower() == "submodule.xml"


def game_of(module: str | os.PathLike[str], named: str | os.PathLike[str] | None) -> Game | None:
    """The game that was named, else the one that the module is in, else any."""
    around = None if named else game_around([resolved(Path(module))])
    return open_game(around, "the module's place") if around else find_game(named)


def refuse_inside(path: Path, module: Module, remedy: str) -> None:
    if resolved(path).is_relative_to(resolved(module.folder)):
        raise RacekitError(f"{path} is inside the module {module.id}, and racekit never writes there.", remedy)


@dataclass(frozen=True, eq=False)
class TheirModule:
    scope: Scope
    _documents: dict[str, Document] = field(default_factory=dict)

    @property
    def module(self) -> Module:
        return self.scope.audited[0]

    @cached_property
    def mods(self) -> tuple[Module, ...]:
        """It and the other mods that it needs, in load order."""
        return tuple(module for module in self.scope.order if not module.official)

    def document(self, xml_id: str) -> Document:
        if xml_id not in self._documents:
            self._documents[xml_id] = outlined_document(self.scope, xml_id)
        return self._documents[xml_id]

    @cached_property
    def monsters(self) -> Monsters:
        return Monsters(self.document(MONSTERS))

    @cached_property
    def sets(self) -> ActionSets:
        return ActionSets(self.document(ACTION_SETS))

    @cached_property
    def races(self) -> list[str]:
        """With those that have only a Monster here, as their skins are in a module which is absent."""
        skins = self.document(SKINS)
        own = (race.attrib["id"] for race in skins.root.iterfind("race[@id]") if self.scope.touched(skins, race))
        return [id for id in dict.fromkeys([*own, *(race.id for race in self.scope.races)]) if id not in ("", "human")]

    def breakages(self) -> list[str]:
        """A sentence on each of its lists, or files of skins, Monsters and sets, that does not load."""
        problems = (problem for xml_id in (SKINS, MONSTERS, ACTION_SETS) for problem in self.document(xml_id).problems)
        own = (p for p in problems if self.scope.owns(p.origin) and p.kind in ("xml-malformed", "xslt-fails"))
        return [f"{p.origin.file.name} does not load: {p.message}" for p in (*self.module.problems, *own)]

    def race(self, name: str | None, option: str = "--race") -> "Adopted":
        races, module = self.races, self.module
        if not races:
            cause = "".join(f" {text}" for text in self.breakages()[:1])
            raise RacekitError(
                f"The module {module.id} has no race: no skins or Monster of one load from it.{cause}",
                "Name the module that has the race's skins.xml. `racekit audit` shows which files do not load.",
            )
        matches = [race for race in races if race == name] or [
            r for r in races if not name or r.lower() == name.lower()
        ]
        if len(matches) == 1:
            return Adopted(self, matches[0])
        cause = f'has no race "{name}"' if name else f"has {len(races)} races"
        hint = did_you_mean(name, races) if name else ""
        raise RacekitError(f"The module {module.id} {cause}.", f"{hint}Set {option} to one of: {', '.join(races)}.")

    @cached_property
    def packages(self) -> set[Path]:
        """Those of the mods."""
        trees = filter(None, (loaded_tree(module.folder) for module in self.mods))
        return {path for folder in trees for path in files_under(folder, ".tpac")}

    @cached_property
    def files(self) -> list[Path]:
        """All that a build depends on: the mods' files, their folders, and the places of the mods that are absent."""
        paths = []
        for module in self.mods:
            listed_files = (path for entry in module.entries for path in (entry.file, entry.stylesheet) if path)
            paths += [module.folder, *([module.manifest.path] if module.manifest else []), *listed_files]
            for top in filter(None, (tree(module.folder, name) for name in _LOADED_FOLDERS)):
                paths += (Path(folder, name) for folder, _, names in os.walk(top) for name in ("", *names))
        places = [self.module.folder.parent, *([self.scope.game.modules_folder] if self.scope.game else [])]
        return sorted({*paths, *(place / name for name in self.scope.absent_modules for place in places)})


def read_their_module(name: str | os.PathLike[str], game: Game | None) -> TheirModule:
    """`name` is a module's folder, or an installed module's id."""
    modules = named_modules([name], game)
    if modules[0].official:
        raise RacekitError(f"{modules[0].id} is one of the game's own modules.", "To start a race: racekit new ID")
    return TheirModule(scopes_together(game, modules, (), ())[0])


@dataclass(frozen=True, eq=False)
class Adopted:
    home: TheirModule
    id: str
    man: str | None = None  # the name of the skin to take for the man's, if it is another

    @property
    def cache_key(self) -> tuple[str, list[Path]]:
        return self.id, self.home.files

    @property
    def index(self) -> AssetIndex:
        return self.home.scope.assets.index

    def find(self, kind: Guid, name: str) -> Entry | None:
        return self.home.scope.assets.find(kind, name)

    @cached_property
    def skins(self) -> list[Element]:
        races = self.home.document(SKINS).root.iterfind("race")
        return next((race.findall("skin") for race in races if race.get("id") == self.id), [])

    @property
    def monster(self) -> Monster | None:
        return self.home.monsters.get(self.id)

    @property
    def combat_set(self) -> ActionSet | None:
        return self.home.sets.get(self.monster.get("action_set")) if self.monster else None

    @cached_property
    def shown(self) -> dict[BodyKind, Element]:
        """The man's skin, and the woman's and the child's where they show other meshes."""
        by_kind = {(skin.get("gender"), skin.get("mesh_maturity_type")): skin for skin in reversed(self.skins)}
        man = by_kind.get(_KINDS["man"], self.skins[0] if self.skins else None)
        man = next((skin for skin in self.skins if self.man and skin.get("name") == self.man), man)
        if man is None:
            return {}
        skins = {kind: by_kind[key] for kind, key in _KINDS.items() if key in by_kind}
        skins["man"] = man
        others = {kind: skin for kind, skin in skins.items() if slots_of(skin) != slots_of(man)}
        return {"man": man, **others}

    @property
    def min_scale(self) -> float:
        scale = number(self.shown["man"], "min_scale", HUMAN_SCALE) if self.shown else HUMAN_SCALE
        return scale if scale > 0 else HUMAN_SCALE

    @cached_property
    def skeleton_name(self) -> str:
        """The game draws the skeleton of its combat set, whatever the skins say. Empty if neither is here."""
        named = (self.shown["man"].get("skeleton") or HUMAN_SKELETON) if self.shown else ""
        return (self.combat_set and self.combat_set.skeleton) or named

    @cached_property
    def skeleton_entry(self) -> Entry | None:
        return None if self.skeleton_name == HUMAN_SKELETON else self.find(kinds.SKELETON, self.skeleton_name)

    @cached_property
    def skeleton(self) -> Skeleton | None:
        """None if no package has it."""
        if self.skeleton_entry:
            return read_skeleton(self.index.load(self.skeleton_entry))
        return HUMAN if self.skeleton_name == HUMAN_SKELETON else None

    @cached_property
    def native_meshes(self) -> set[str]:
        """The names that the human's skins use."""
        skins = self.home.document(SKINS).root.iterfind("race[@id='human']/skin")
        return {*_NATIVE_MESHES, *(value for skin in skins for value in skin.values())}

    def parts(self, kind: BodyKind) -> list[str]:
        """The meshes of the naked body, without those that only fill a slot."""
        names = slots_of(self.shown[kind])
        return [name for name in dict.fromkeys(names) if name and not self._is_hidden(name, names[1:].count(name) > 1)]

    def _is_hidden(self, name: str, is_repeated: bool) -> bool:
        if not (entry := self.find(kinds.METAMESH, name)):
            return is_repeated and all(name != skin.get(BODY_SLOTS[0]) for skin in self.skins)
        records = [mesh for mesh in MetameshRecord.of(self.index.load(entry)).meshes if mesh.lod == 0]
        return is_placeholder(records) and (is_repeated or all(2 * mesh.radius < _HIDDEN for mesh in records))

    def styles(self, kind: BodyKind, style: str) -> list[str]:
        """The mods' own meshes in a skin's list of hair, beards or eyebrows."""
        names = dict.fromkeys(row.get("name", "") for row in self.shown[kind].iterfind(f"{style}_meshes/*"))
        entries = filter(None, (self.find(kinds.METAMESH, name) for name in names))
        return [entry.name for entry in entries if entry.path in self.home.packages]

    def is_whole(self, kind: BodyKind) -> bool:
        """Whether one mesh is all of the body, so that armour must not hide it."""
        return len(self.parts(kind)) == 1

    def absent_parts(self, kind: BodyKind) -> list[str]:
        return [name for name in self.parts(kind) if not self.find(kinds.METAMESH, name)]

    def body(self, kind: BodyKind, texture_pixels: int | None = None) -> Body | None:
        """As much of it as the packages have, on the skeleton as it is."""
        if self.skeleton is None:
            return None
        names = [entry.name for name in self.parts(kind) if (entry := self.find(kinds.METAMESH, name))]
        meshes = tuple(filter(is_part, read_body(self.index, self.skeleton, names, texture_pixels).meshes))
        return Body(self.skeleton, meshes) if meshes else None

    @cached_property
    def absent(self) -> dict[str, list[str]]:
        """By their type, the assets that it names and no package has. Native's are left out."""
        slots = (value for skin in self.skins for name, value in skin.items() if "mesh" in name and "type" not in name)
        suffixes = {skin.get("body_mesh_suffix") for skin in self.skins}
        styles, materials = self._own_names(_STYLES), self._own_names(_MATERIALS)
        meshes = [n for n in dict.fromkeys([*slots, *styles]) if n and n not in {*self.native_meshes, *suffixes}]
        own = [
            link for link in (self.combat_set.chain if self.combat_set else ()) if not link.id.startswith("as_human_")
        ]
        natives = {clip for _, clip in self.home.scope.native_sets.pairs} if self.home.scope.game else None
        clips = {row.attrib["animation"] for link in own for row in link.own.values()} - natives if natives else set()
        lacking = {
            "skeleton": [] if self.skeleton or not self.skeleton_name else [self.skeleton_name],
            "mesh": [name for name in meshes if not self.find(kinds.METAMESH, name)],
            "material": [name for name in materials if not self.find(kinds.MATERIAL, name)],
            "clip": sorted(name for name in clips if not self.find(kinds.CLIP, name)),
        }
        return {kind: names for kind, names in lacking.items() if names}

    def _own_names(self, path: str) -> list[str]:
        """Those in its skins that the human's lack. With no game, that is not known."""
        humans = self.home.document(SKINS).root.findall("race[@id='human']/skin") if self.home.scope.game else []
        own, usual = ([str(name) for skin in skins for name in skin.xpath(path)] for skins in (self.skins, humans))
        return sorted({*own} - {*usual, ""}) if humans else []

    def absence(self) -> str:
        """What is absent, and from where. Empty if nothing is."""
        return " ".join(self._absences())

    def _absences(self) -> Iterator[str]:
        scope = self.home.scope
        if not self.skins:
            yield f"No module here has the skins of {self.id}, so its meshes are not known."
        if self.monster and not self.combat_set and scope.game:
            yield f'No module here loads its action set "{self.monster.get("action_set")}".'
        plurals = {"skeleton": "skeletons", "mesh": "meshes", "material": "materials", "clip": "clips"}
        for kind, names in self.absent.items():
            shown = listed(names, 3 if kind == "clip" else len(names))
            yield f"No package has the {plurals[kind] if names[1:] else kind} {shown}."
        if self.skins and not self.absent and (self.combat_set or not (self.monster and scope.game)):
            return
        for module in self.home.mods:
            if not loaded_tree(module.folder):
                shelved = " The game reads its Assets only beside AssetSources." * bool(tree(module.folder, "Assets"))
                yield f"{module.folder / 'AssetPackages'} is absent.{shelved}"
        yield from (error.cause for error in self.index.faults.values())
        yield from self.home.breakages()
        if needed := [name for name in scope.absent_modules if name not in OFFICIAL_IDS]:
            yield f"{self.home.module.id} needs {listed(needed, len(needed))}, which is not installed or beside it."


def slots_of(skin: Element) -> list[str]:
    """Its body, feet, hands and head."""
    return [skin.get(slot, "") for slot in BODY_SLOTS]


def is_part(mesh: Mesh) -> bool:
    return bool(mesh.weights.any() and np.ptp(mesh.positions, axis=0).max() > _SPECK)
