"""A metamesh as its package holds it, however faulty."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from audit.reader import Reader
from morphs import has_face_tags, is_placeholder, morph_fault
from rig import Material, Mesh
from tpactool import Entry, Item, edit_data, from_edit_data, geometry_fault, kinds
from tpactool.formats import SIMULATED, EditData, MeshRecord, MetameshRecord, VertexStream

_WEIGHT_ERROR = 0.02  # Four weights rounded to 255ths are off by 0.008 at most.


@dataclass(frozen=True, eq=False)
class DecodedPart:
    record: MeshRecord
    data: EditData | None
    stream: VertexStream | None

    @cached_property
    def data_fault(self) -> str | None:
        return geometry_fault(self.record, self.data, self.stream)

    @cached_property
    def morph_fault(self) -> str | None:
        return morph_fault(self.record, self.data) if self.data and not self.data_fault else None

    def weight_fault(self, bone_count: int | None) -> str | None:
        if self.data_fault:
            return None
        if not self.record.skin_count or (self.data and not len(self.data.skin)):
            return "it has no weights"
        tables = []
        if self.data:
            skin = self.data.skin[self.data.vertices["position"]]
            if wrong := int((~(abs(skin["weights"].sum(axis=1) - 1) < _WEIGHT_ERROR)).sum()):
                return f"the weights of {wrong:,} vertices do not add up to 1"
            tables.append(skin["bones"][skin["weights"] > 0])
        if self.stream and len(self.stream.weights) == len(self.stream.bones):
            if wrong := int((self.stream.weights[:, :3].sum(axis=1) > 255).sum()):
                return f"the weights of {wrong:,} vertices in its vertex stream add up to over 1"
            tables.append(self.stream.bones[self.stream.weights > 0])
        last = max((int(table.max(initial=0)) for table in tables), default=0)
        if bone_count is not None and last >= bone_count:
            return f"it is weighted to bone {last}, and the skeleton has {bone_count}"
        return None

    def faint_share(self, threshold: float) -> float:
        """Of its vertices, those whose colour's alpha is below the threshold."""
        colours = self.stream.colours if self.stream else self.data.vertices["colour"] if self.data else ()
        return float((np.asarray(colours)[:, 3] < 255 * threshold).mean()) if len(colours) else 0.0

    def mesh(self) -> Mesh | None:
        """None unless it is sound and skinned."""
        if self.data_fault or self.weight_fault(None):
            return None
        data = self.data or (edit_data(self.stream) if self.stream and len(self.stream.positions) else None)
        if data is None or not len(data.triangles):
            return None
        return from_edit_data(
            self.record.name, replace(data, frames=(), frame_times=data.frame_times[:0]), Material("")
        )


@dataclass(frozen=True, eq=False)
class MeshAsset:
    item: Item
    parts: tuple[DecodedPart, ...]

    @property
    def nearest(self) -> list[DecodedPart]:
        """The parts of LOD 0."""
        return [part for part in self.parts if part.record.lod == 0]

    @property
    def is_placeholder(self) -> bool:
        return is_placeholder(part.record for part in self.nearest)

    @property
    def has_face_tags(self) -> bool:
        return has_face_tags(part.record for part in self.nearest)

    @cached_property
    def meshes(self) -> list[Mesh]:
        return [] if self.is_placeholder else list(filter(None, (part.mesh() for part in self.nearest)))

    def cloth_without_data(self) -> Iterator[DecodedPart]:
        for part in self.parts:
            cooked = (self.item.segment(kind, part.record.guid) for kind in (kinds.CLOTH_COOK, kinds.CLOTH_MAP))
            if SIMULATED in part.record.flags and not any(cooked):
                yield part


def read_mesh_asset(reader: Reader, entry: Entry) -> MeshAsset | None:
    item = reader.item(entry)
    record = item and reader.record(MetameshRecord, item)
    if not item or not record:
        return None
    parts = (
        DecodedPart(mesh, reader.record(EditData, item, mesh.guid), reader.record(VertexStream, item, mesh.guid))
        for mesh in record.meshes
    )
    return MeshAsset(item, tuple(parts))
