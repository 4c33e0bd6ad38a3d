"""The FBX files that the Kit imported a race's assets from, and will import again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from audit.rule import Doubt
from race_xml.files import Origin, find_path
from rig.errors import RacekitError
from rig.files import read_file
from rig.formats import read_model
from rig.formats.fbx.document import Document
from rig.human import HUMAN
from rig.model import Model
from rig.rotations import degrees_between
from rig.weights import GAME_INFLUENCES
from tpactool import kinds
from tpactool.folders import SOURCES, editable_module
from tpactool.formats.source import SourceRecord
from tpactool.items import Item

if TYPE_CHECKING:
    from audit.assets import Assets

_END_MARKER = re.compile(r"(_end|nub|_tip)(_\d+)?$", re.IGNORECASE)
_REST_OFFSET = 0.02  # Of the root's height.
_REST_DEGREES = 5


@dataclass(frozen=True, eq=False)
class Source:
    origin: Origin
    model: Model
    products: list[Item]  # Those that a race uses.
    raised_keys: list[str]

    def makes(self, kind: bytes) -> bool:
        return any(item.kind == kind for item in self.products)

    def leaf_bones(self) -> list[str]:
        """The end markers that the Kit would take for bones."""
        names = self.model.body.skeleton.names
        return [name for name in names if _END_MARKER.search(name) and name not in HUMAN.names]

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


def read_sources(assets: "Assets") -> Iterator[Source | Doubt]:
    used = {item.guid: item for item in assets.read_all()}
    for entry in assets.own_entries:
        module = editable_module(entry.path) if entry.kind == kinds.SOURCE else None
        item = assets.reader.item(entry) if module else None
        record = assets.reader.record(SourceRecord, item) if item else None
        if not module or not record or not record.file_hash or not record.path.lower().endswith(".fbx"):
            continue
        if products := [used[product.guid] for product in record.products if product.guid in used]:
            relative = re.split(f"{SOURCES}[\\\\/]", record.path, maxsplit=1, flags=re.IGNORECASE)[-1]
            path = find_path(module, f"{SOURCES}/{relative}")
            yield _read(path, assets.origin(entry).module, products) if path else Doubt("A source FBX is not here.")


def _read(path: Path, module: str, products: list[Item]) -> Source | Doubt:
    try:
        model = read_model(path)
    except RacekitError:
        return Doubt(f"{path.name} can't be read.")
    deformers = Document(read_file(path)).all("Deformer") if any(mesh.morphs for mesh in model.body.meshes) else []
    raised = [
        key.name for key in deformers if key.subtype == "BlendShapeChannel" and key.fields.value("DeformPercent", 0)
    ]
    return Source(Origin(module, path, 0), model, products, raised)
