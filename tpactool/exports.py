"""Items as bodies and clips for a model file. Packages do not say which skeleton a mesh is for, so we find out."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial

import numpy as np

from racekit_common import RacekitError
from rig import Body, Clip, Mesh, Skeleton
from rig.arrays import TINY, Floats, length
from rig.human import HUMAN
from tpactool import kinds
from tpactool.animations import read_clip, read_clip_range, read_master
from tpactool.bodies import read_textured
from tpactool.errors import DamagedError, MissingDataError
from tpactool.folders import owning_module
from tpactool.formats.clip import ClipRecord
from tpactool.formats.master import MasterRecord
from tpactool.formats.metamesh import MetameshRecord
from tpactool.formats.optimized import Optimized
from tpactool.formats.skeleton import SkeletonRecord
from tpactool.guids import NO_GUID, Guid
from tpactool.index import AssetIndex
from tpactool.items import Item
from tpactool.materials import read_material
from tpactool.skeletons import nameless_skeleton, read_skeleton

_MOST_BONES = 256  # A skin entry holds a bone in one byte.


class NoSkeletonError(RacekitError):
    """Keys mean nothing without the skeleton that they were made for."""


class Exporter:
    """Reads items with what they refer to in an index."""

    def __init__(self, index: AssetIndex, skeleton: Skeleton | None = None) -> None:
        self.index = index
        self.chosen = skeleton
        # Meshes that lie together often share their materials, whose maps are slow to turn into PNG.
        self._material = lru_cache(4)(partial(read_material, index=index, all_maps=True))

    @cached_property
    def skeletons(self) -> dict[Guid, Skeleton]:
        found = {kinds.HUMAN_SKELETON: HUMAN}
        for entry in self.index.of_kind(kinds.SKELETON):
            with suppress(RacekitError):  # It is reported when it is asked for itself.
                item = self.index.load(entry)
                if not SkeletonRecord.of(item).ignored:
                    found[entry.guid] = read_skeleton(item)
        return found

    def body(self, item: Item, all_lods: bool) -> tuple[Body, bool]:
        """A metamesh on the skeleton that fits it best, and whether that is a stand-in with numbered bones."""
        records = MetameshRecord.of(item).meshes
        lod = None if all_lods else min((record.lod for record in records), default=0)
        textured = read_textured(item, self.index, lod, material_of=self._material)
        meshes = tuple(mesh for mesh in textured if len(mesh.triangles))
        used = max((int(mesh.bones.max()) + 1 for mesh in meshes if mesh.bones.size), default=0)
        count = max(used, *(record.bone_count for record in records)) if used else 0
        if count > _MOST_BONES:
            raise DamagedError(f"{item} (record)", 0, f"it states {count} bones")
        if not count:
            return Body(nameless_skeleton(np.empty((0, 3))), meshes), False
        if fitting := [self.chosen] if self.chosen and len(self.chosen) >= used else self._with_bones(count):
            return Body(_best_fit(meshes, fitting), meshes), False
        return Body(nameless_skeleton(_bone_centres(meshes, count)[0]), meshes), True

    def motion(self, item: Item) -> tuple[Skeleton, Clip]:
        """A master or a clip, with the skeleton that plays it."""
        master = item if item.kind == kinds.MASTER else self.index.load_guid(kinds.MASTER, ClipRecord.of(item).master)
        if master is None and not item.segment(kinds.OPTIMIZED):
            raise MissingDataError(str(item), "keys")
        record = MasterRecord.of(master) if master else None
        count = record.bone_count if record else len(Optimized.of(item).bones)
        skeleton = self._player(item, record.skeleton if record else NO_GUID, count)
        if item is master:
            return skeleton, read_master(item, skeleton)
        if master and not item.segment(kinds.OPTIMIZED):
            return skeleton, read_clip_range(item, master, skeleton)
        return skeleton, read_clip(item, skeleton)

    def _with_bones(self, count: int) -> list[Skeleton]:
        return [skeleton for skeleton in self.skeletons.values() if len(skeleton) == count]

    def _player(self, item: Item, owner: Guid, count: int) -> Skeleton:
        """The skeleton that the keys name. Failing that, one of their module's, the human's, or any that fits."""
        home = item.path and (owning_module(item.path) or item.path.resolve())
        own = [entry.guid for entry in self.index.of_kind(kinds.SKELETON) if home and entry.path.is_relative_to(home)]
        known = [self.chosen, *map(self.skeletons.get, [owner, *own]), *self.skeletons.values()]
        skeleton = next((skeleton for skeleton in known if skeleton and len(skeleton) == count), None)
        if skeleton is None:
            raise NoSkeletonError(
                f"{item} is for a skeleton of {count} bones that is not in these packages.",
                "Add the package that contains the skeleton, or name the game with --game.",
            )
        return skeleton


def _bone_centres(meshes: Sequence[Mesh], bone_count: int) -> tuple[Floats, Floats]:
    """The middle of each bone's skin, and how much skin it has."""
    loose = Body(nameless_skeleton(np.zeros((bone_count, 3))), tuple(meshes))
    shares = loose.weights.sum(axis=0)
    return loose.weights.T @ loose.positions / np.maximum(shares, TINY)[:, None], shares


def _best_fit(meshes: Sequence[Mesh], skeletons: Sequence[Skeleton]) -> Skeleton:
    """The skeleton whose joints lie nearest to their skin. All have as many bones."""
    centres, shares = _bone_centres(meshes, len(skeletons[0]))
    return min(skeletons, key=lambda skeleton: float(shares @ length(skeleton.rest.positions - centres)))
