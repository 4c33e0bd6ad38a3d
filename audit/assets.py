"""The packages that the game would load. Only their tables are read until a rule asks for more."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from audit.action_sets import HUMAN_SKELETON, Binding
from audit.race_data import RaceData
from audit.reader import Reader, ReadFailure
from audit.report import Doubt, Flaw, suggestion
from audit.used_assets import Reach, SkinAssets
from race_xml import SKINS, Origin
from racekit_common import RacekitError
from rig.names import HUMAN_BONES
from tpactool import (
    PUBLISHED,
    AssetIndex,
    Entry,
    Guid,
    Item,
    Package,
    describe,
    files_under,
    kinds,
    loaded_tree,
    read_package,
    tree,
)

if TYPE_CHECKING:
    from audit.decoded.clips import ClipAsset
    from audit.decoded.meshes import MeshAsset
    from audit.decoded.skeletons import SkeletonAsset
    from audit.decoded.sources import SourceFile
    from audit.decoded.surfaces import Surfaces
    from rig import Body
    from tpactool.formats import ClipRecord

TREES = ("Assets", PUBLISHED, "EmAssetPackages", "DsAssetPackages")
_SKIN_PARTS = {
    kinds.METAMESH: ("skin", "hair_mesh", "beard_mesh", "eyebrow_mesh"),
    kinds.MATERIAL: ("face_texture", "mouth_texture"),
}


def label(asset: Entry | Item) -> str:
    """How a sentence about an item begins."""
    return f"The {describe(None, asset.kind, asset.name)}"


class Assets:
    """It reads no Monster and no troop, but through `reach`. `audit.remembered` relies on that."""

    def __init__(self, scope: RaceData) -> None:
        self._scope = scope
        self._skeletons: dict[str, SkeletonAsset | None] = {}
        self._bodies: dict[tuple[str, ...], Body | None] = {}
        self._named_by_native: dict[Guid, set[str]] = {}

    @cached_property
    def _modules(self) -> dict[Path, str]:
        """The module of each package, in load order."""
        trees = ((module.id, loaded_tree(self._scope.home(module))) for module in self._scope.order)
        return {path: name for name, folder in trees if folder for path in files_under(folder, ".tpac")}

    @cached_property
    def own_packages(self) -> dict[Path, str]:
        audited = {module.id for module in self._scope.audited if not module.official}
        return {path: name for path, name in self._modules.items() if name in audited}

    @cached_property
    def index(self) -> AssetIndex:
        return AssetIndex.of_packages(self._modules)

    @cached_property
    def reader(self) -> Reader:
        return Reader(self.index)

    @cached_property
    def own_entries(self) -> list[Entry]:
        return [entry for entry in self.index.entries if entry.path in self.own_packages] if self.own_packages else []

    @cached_property
    def containers(self) -> dict[Path, Package | RacekitError]:
        """The whole table of each of the audited modules' packages, or why it can't be read."""
        found: dict[Path, Package | RacekitError] = {}
        for path in self.own_packages:
            try:
                found[path] = read_package(path)
            except RacekitError as error:
                found[path] = error
        return found

    @cached_property
    def unloaded_trees(self) -> list[tuple[str, Path, list[Entry]]]:
        """Each asset folder of an audited module that the game passes over, with its items."""
        found = []
        for module in self._scope.audited:
            home = self._scope.home(module)
            for folder in () if module.official else (tree(home, name) for name in TREES):
                if folder and folder != loaded_tree(home):
                    found.append((module.id, folder, AssetIndex.of_packages(files_under(folder, ".tpac")).entries))
        return found

    @cached_property
    def reach(self) -> Reach:
        return Reach(self._scope, [] if self._scope.game else self.own_entries)

    def flaw(self, asset: Entry | Item, fault: str, same: Hashable = None) -> Flaw:
        """`fault` goes on from the item's name, as in "has no joints"."""
        return Flaw(asset.name, self.origin(asset), f"{label(asset)} {fault}.", same=same)

    def origin(self, asset: Entry | Item) -> Origin:
        assert asset.path
        return Origin(self._modules[asset.path], asset.path, 0)

    def find(self, kind: Guid, name: str) -> Entry | None:
        """The Kit stores names in lower case, and XML that capitalises them is not known to fail."""
        return self.index.find(kind, name) or self.index.find(kind, name.lower())

    def exists(self, kind: Guid, name: str) -> bool:
        """What lies in a folder that is not loaded counts too: the rules on folders report that."""
        return name in self._native_names(kind) or bool(self.find(kind, name)) or (kind, name.lower()) in self._shelved

    @cached_property
    def _shelved(self) -> set[tuple[Guid, str]]:
        return {(entry.kind, entry.name.lower()) for _, _, entries in self.unloaded_trees for entry in entries}

    def _native_names(self, kind: Guid) -> set[str]:
        """What Native's own XML names is taken to exist, so no mod is blamed for it."""
        scope = self._scope
        if kind in self._named_by_native or not scope.game:
            return self._named_by_native.get(kind, set())
        if kind in _SKIN_PARTS:
            names = {value for part in scope.native(SKINS).root.iter(*_SKIN_PARTS[kind]) for value in part.values()}
        elif kind == kinds.CLIP:
            names = {clip for _, clip in scope.native_sets.pairs}
        else:
            names = {found.skeleton for found in scope.native_sets}
        return self._named_by_native.setdefault(kind, names)

    def lacks_material(self, mesh: Entry) -> bool:
        """Whether a part of the mesh has a material that is in no package. Its geometry is not read."""
        from tpactool.formats import MetameshRecord

        item = self.reader.item(mesh)
        record = item and self.reader.record(MetameshRecord, item)
        return bool(record and not all(self.index.by_guid(part.material) for part in record.meshes))

    @cached_property
    def _native_has_packages(self) -> bool:
        return "Native" in self._modules.values()

    def doubt_of_absence(self, *, by_guid: bool = False) -> Doubt | None:
        """Why something that was not found may exist. Native's XML stands in for its packages' names, not GUIDs."""
        if doubt := self._scope.absence():
            return doubt
        for path in self.index.faults:
            return Doubt(f"{path.name} can't be read.")
        if self._native_has_packages or (self.own_packages and not by_guid):
            return None
        return Doubt("This install has no packages." if self.own_packages else "There are no packages here.")

    def absent(self, kind: Guid, name: str, flaw: Flaw) -> Flaw | Doubt:
        """The flaw of naming what is in no package, with a likely name, unless the item may exist after all."""
        fix = "Correct the name, or ship its package."
        return self.doubt_of_absence() or replace(flaw, fix=fix, hint=self.suggestion(kind, name))

    def suggestion(self, kind: Guid, name: str) -> str:
        own = [entry.name for entry in self.own_entries if entry.kind == kind]
        return suggestion(name, own or self._native_names(kind))

    def own(self, kind: Guid, names: Iterable[str]) -> list[Entry]:
        """The audited modules' items of these names."""
        found = (self.find(kind, name) for name in names) if self.own_packages else ()
        return list(dict.fromkeys(entry for entry in found if entry and entry.path in self.own_packages))

    def doubts(self, kind: Guid, names: Iterable[str], *also: Guid) -> Iterator[Doubt]:
        """Why some of these could not be looked into. `also` are the types of the items that they lead to."""
        if any(name not in self._native_names(kind) and not self.find(kind, name) for name in names):
            yield self.doubt_of_absence() or Doubt(
                f"A {kinds.kind_name(kind)} that a race uses is in no loaded package."
            )
        for entry in (failure.entry for failure in self._own_failures):
            if entry.kind in (kind, *also):
                yield Doubt(f"A {kinds.kind_name(entry.kind)} in {entry.path.name} can't be decoded.")

    def bone_names(self, name: str) -> tuple[str, ...] | Doubt:
        if name == HUMAN_SKELETON:
            return HUMAN_BONES
        found = self.skeleton(name)
        return found.names if found else self.doubt_of_absence() or Doubt(f'The skeleton "{name}" can\'t be read.')

    def skeleton(self, name: str) -> "SkeletonAsset | None":
        """Of any module."""
        if name not in self._skeletons and name and (entry := self.find(kinds.SKELETON, name)):
            from audit.decoded.skeletons import read_skeleton_asset

            self._skeletons[name] = read_skeleton_asset(self.reader, entry)
        return self._skeletons.get(name)

    @cached_property
    def skeletons(self) -> list["SkeletonAsset"]:
        return list(
            filter(None, (self.skeleton(entry.name) for entry in self.own(kinds.SKELETON, self.reach.skeletons)))
        )

    @cached_property
    def meshes(self) -> dict[str, "MeshAsset"]:
        """By the name that skins use."""
        entries = {name: entry for name in self.reach.meshes for entry in self.own(kinds.METAMESH, [name])}
        if not entries:
            return {}
        from audit.decoded.meshes import read_mesh_asset

        return {name: mesh for name, entry in entries.items() if (mesh := read_mesh_asset(self.reader, entry))}

    def body(self, look: SkinAssets, *names: str) -> "Body | None":
        """These meshes on the look's skeleton. With none named, the naked body, if all of it is at hand."""
        meshes = [self.meshes.get(name) for name in names or look.body]
        skeleton = None if look.skeleton == HUMAN_SKELETON else self.skeleton(look.skeleton)
        if not meshes or not all(meshes) or not (skeleton or look.skeleton == HUMAN_SKELETON):
            return None
        from audit.decoded.fit import body_of

        if (key := (look.skeleton, *(names or look.body))) not in self._bodies:
            self._bodies[key] = body_of(skeleton, list(filter(None, meshes)))
        return self._bodies[key]

    def body_doubts(self, look: SkinAssets) -> Iterator[Doubt]:
        if not look.body or not all(name in self.meshes for name in look.body):
            yield self._scope.absence() or Doubt(f"Not all of the body on {look.skeleton} is in the module's packages.")

    @cached_property
    def surfaces(self) -> "Surfaces | None":
        if not self.meshes:
            return None
        from audit.decoded.surfaces import read_surfaces

        return read_surfaces(self.reader, self.own_packages, self.meshes.values())

    def clip_record(self, name: str) -> "ClipRecord | None":
        """Of any module."""
        entry = self.find(kinds.CLIP, name)
        return self.reader.clip_record(entry) if entry else None

    @cached_property
    def clip_uses(self) -> list[tuple["ClipAsset", Binding, "ClipRecord | None"]]:
        """Each binding of each clip, with the record of Native's clip for that action if it can be read."""
        scope = self._scope
        uses = [(clip, binding) for clip in self.clips for binding in clip.bindings]
        names = [scope.human_counterpart(use.set).clip(use.action) if scope.game else "" for _, use in uses]
        entries = [self.find(kinds.CLIP, name) if name else None for name in names]
        if uses:
            self.reader.load_clips(filter(None, entries))
        return [(*use, entry and self.reader.clip_record(entry)) for use, entry in zip(uses, entries, strict=True)]

    @cached_property
    def clips(self) -> list["ClipAsset"]:
        own = [(entry, uses) for name, uses in self.reach.clips.items() for entry in self.own(kinds.CLIP, [name])]
        if not own:
            return []
        from audit.decoded.clips import read_clip_assets

        return read_clip_assets(self.reader, own)

    @cached_property
    def sources(self) -> list["SourceFile | Doubt"]:
        origins = {entry: self.origin(entry) for entry in self.own_entries if entry.kind == kinds.SOURCE}
        if not origins or not (used := self.read_all()):
            return []
        from audit.decoded.sources import read_sources

        return list(read_sources(self.reader, origins, used))

    def edited_sources(self, kind: Guid) -> list["SourceFile"]:
        """The FBX files of such items that have changed since their import. The others' faults show in the items."""
        return [found for found in self.sources if not isinstance(found, Doubt) and found.edited and found.makes(kind)]

    def read_all(self) -> list[Item]:
        """Decode all that the races reach in the audited modules, and give those items."""
        _ = self.skeletons, self.surfaces, self.clips
        items = self.reader.items.values() if self.own_packages else ()
        return [item for item in items if item and item.path in self.own_packages]

    def failures(self) -> list[ReadFailure]:
        """What could not be decoded of all that."""
        self.read_all()
        return self._own_failures

    @property
    def _own_failures(self) -> list[ReadFailure]:
        failures = self.reader.failures if self.own_packages else ()
        return [found for found in failures if found.entry.path in self.own_packages]
