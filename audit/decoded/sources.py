"""The FBX files that the Kit imported a race's assets from, and will import again."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from audit.decoded.skeletons import misplaced_bone
from audit.reader import Reader
from audit.report import Doubt, Flaw
from race_xml import Origin, find_path
from racekit_common import RacekitError, read_file
from rig import GAME_INFLUENCES, Mesh, Model
from rig.formats import FbxDocument, read_model
from rig.human import HUMAN
from rig.names import UNUSED
from rig.rotations import degrees_between
from tpactool import SOURCES, Entry, Item, data_hash, editable_module, kinds
from tpactool.formats import SourceRecord

_END_MARKER = re.compile(r"(_end|nub|_tip)(_\d+)?$", re.IGNORECASE)
_REST_OFFSET = 0.02  # Of the root's height.
_REST_DEGREES = 5


@dataclass(frozen=True, eq=False)
class SourceFile:
    origin: Origin
    model: Model
    products: list[Item]  # Those that a race uses.
    raised_keys: list[str]
    edited: bool  # Since it was imported, so that the next import will give other items.

    def makes(self, kind: bytes) -> bool:
        return any(item.kind == kind for item in self.products)

    def fault(self, what: str) -> Flaw:
        """A fault that the packages do not have yet."""
        name = self.origin.file.name
        return Flaw(name, self.origin, f"{name} was edited after its import, and now {what}.", severity="warning")

    @property
    def bones(self) -> list[str]:
        return [name for name in self.model.body.skeleton.names if not name.endswith(UNUSED)]

    def order_fault(self) -> str | None:
        return next(filter(None, map(misplaced_bone, range(len(HUMAN)), self.bones)), None)

    def meshes_of(self, metamesh: str) -> list[Mesh]:
        """The Kit joins the objects `head`, `head.eye` and so on. Those of lower LODs are left out."""
        named = ((mesh, mesh.name.lower()) for mesh in self.model.body.meshes)
        return [mesh for mesh, name in named if name.partition(".")[0] == metamesh.lower() and ".lod" not in name]

    def unweighted(self) -> int:
        """How many vertices of the race's meshes follow no bone."""
        meshes = (mesh for item in self.products if item.kind == kinds.METAMESH for mesh in self.meshes_of(item.name))
        return sum(int((mesh.weights.sum(axis=1) <= 0).sum()) for mesh in meshes)

    def leaf_bones(self) -> list[str]:
        """The end markers that the Kit would take for bones."""
        return [name for name in self.bones if _END_MARKER.search(name) and name not in HUMAN.names]

    def overweighted(self) -> int:
        """How many vertices follow more bones than the game keeps."""
        counts = ((mesh.weights > 0.01).sum(axis=1) for mesh in self.model.body.meshes)
        return sum(int((count > GAME_INFLUENCES).sum()) for count in counts)

    def materials_of(self, name: str) -> int:
        """How many materials the object of this name has."""
        return len({mesh.material.name for mesh in self.model.body.meshes if mesh.name.lower() == name.lower()})

    def starts_off_rest(self) -> list[str]:
        """The takes whose root is not at rest on the first frame, from which the Kit measures all its motion."""
        skeleton, names = self.model.body.skeleton, []
        if not len(skeleton):
            return []
        root = skeleton.index("pelvis") if "pelvis" in skeleton.names else 0
        rest = skeleton.rest.positions[root]
        for take in self.model.takes:
            try:
                clip = take.load()
            except RacekitError:
                continue
            first = skeleton.pose(clip.rotations[0], clip.origins[0]).positions[root]
            turned = degrees_between(clip.rotations[0, root], skeleton.rotations[root]) > _REST_DEGREES
            if turned or np.linalg.norm(first - rest) > _REST_OFFSET * abs(rest[2]):
                names.append(take.name)
        return names


def read_sources(reader: Reader, origins: Mapping[Entry, Origin], items: list[Item]) -> Iterator[SourceFile | Doubt]:
    """Those of these source records that made any of the items."""
    used = {item.guid: item for item in items}
    for entry, origin in origins.items():
        module = editable_module(entry.path)
        item = reader.item(entry) if module else None
        record = reader.record(SourceRecord, item) if item else None
        if not module or not record or not record.file_hash or not record.path.lower().endswith(".fbx"):
            continue
        if products := [used[product.guid] for product in record.products if product.guid in used]:
            relative = re.split(f"{SOURCES}[\\\\/]", record.path, maxsplit=1, flags=re.IGNORECASE)[-1]
            path = find_path(module, f"{SOURCES}/{relative}")
            if path is None:
                yield Doubt("A source FBX is not here.")
            else:
                yield _read(Origin(origin.module, path, 0), record.file_hash, products)


def _read(origin: Origin, imported_hash: int, products: list[Item]) -> SourceFile | Doubt:
    try:
        model, data = read_model(origin.file), read_file(origin.file)
    except RacekitError:
        return Doubt(f"{origin.file.name} can't be read.")
    deformers = FbxDocument(data).all("Deformer") if any(mesh.morphs for mesh in model.body.meshes) else []
    keys = (key for key in deformers if key.subtype == "BlendShapeChannel")
    raised = [key.name for key in keys if key.fields.value("DeformPercent", 0)]
    return SourceFile(origin, model, products, raised, data_hash(data) != imported_hash)
