"""Metamesh items to and from `Mesh`es."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from racekit_common import RacekitError
from rig import Material, Mesh
from rig.geometry import ROUNDED_WELD, weld
from tpactool import kinds
from tpactool.cloth import cook_cloth
from tpactool.errors import DamagedError
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.edit_data import EditData
from tpactool.formats.metamesh import (
    METAMESH_ITEM_VERSION,
    SIMULATED,
    MeshRecord,
    MetameshRecord,
    NameTable,
    SourceNames,
)
from tpactool.formats.vertex_stream import MAX_MESH_BONES, MAX_VERTICES, VertexStream
from tpactool.geometry import from_edit_data, to_edit_data
from tpactool.guids import NO_GUID, Guid, stable_guid
from tpactool.items import Item
from tpactool.vertex_data import edit_data, split_mirrored, vertex_stream

_HUMAN_CLOTH_BODY = "human_body"  # Native's capsules, until the caller names others
_LAST_CLOTH_LOD = 2  # It is drawn to 30 m. Further away, cloth follows the bones and costs nothing.
_CLOTH_VALUES = (1, 1, 1, 0.5, 0.82, 9, 0.1, 0.1, 0.1)  # those of the Kit's material "heavy_leather"


@dataclass(frozen=True, eq=False)
class MeshPart:
    mesh: Mesh
    material: Guid = NO_GUID
    lod: int = 0
    tags: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class StoredMesh:
    """One mesh as a metamesh holds it. `assemble` fills in the record's name, GUID, counts and bounds."""

    record: MeshRecord
    data: EditData
    material_name: str
    cloth: ClothCook | ClothMap | None = None


def metamesh_item(module: str, name: str, parts: Sequence[MeshPart], bone_count: int) -> Item:
    """Meshes keep their order within a LOD. One with too many vertices or bones becomes several."""
    stored = []
    for part in sorted(parts, key=lambda part: part.lod):
        check_mesh(part.mesh, bone_count)
        record = MeshRecord(guid=NO_GUID, name="", lod=part.lod, imported_material=part.material, tags=part.tags)
        mesh = split_mirrored(replace(part.mesh, morphs=()) if part.lod else part.mesh)
        stored += [_stored(record, piece) for piece in _pieces(mesh)]
    if not stored:
        raise RacekitError(f'The mesh "{name}" has no triangles.', "Export the model with its faces.")
    cloth_body = _HUMAN_CLOTH_BODY if any(mesh.cloth for mesh in stored) else ""
    return assemble(module, name, MetameshRecord(cloth_body=cloth_body), stored, bone_count)


def _stored(record: MeshRecord, mesh: Mesh) -> StoredMesh:
    """A mesh with freedom becomes cloth, on the near LODs where it still has pins and something to move."""
    if mesh.freedom is None or record.lod > _LAST_CLOTH_LOD or mesh.freedom.all() or not mesh.freedom.any():
        return StoredMesh(record, to_edit_data(mesh), mesh.material.name)
    data = to_edit_data(mesh, weld(mesh.positions, ROUNDED_WELD)[1])  # Cloth would tear where weights differ.
    alpha = np.full(len(data.positions), 255.0)
    np.minimum.at(alpha, data.vertices["position"], np.ceil(255 * mesh.freedom / record.cloth_reach))
    data.vertices["colour"][:, 3] = alpha[data.vertices["position"]]
    record = replace(record, flags=(SIMULATED,), cloth_values=_CLOTH_VALUES)
    return StoredMesh(record, data, mesh.material.name, cook_cloth(data, mesh.name, sew=True))


def assemble(module: str, name: str, record: MetameshRecord, meshes: Sequence[StoredMesh], bone_count: int) -> Item:
    """A metamesh in the published form, with segments in the Kit's order."""
    guid = stable_guid(module, kinds.METAMESH, name)
    records, names = [], []
    for mesh, mesh_name in zip(meshes, _mesh_names(name, [mesh.record.lod for mesh in meshes]), strict=True):
        mesh_guid = stable_guid(module, kinds.EDIT_DATA, f"{name}\0{mesh_name}")
        records.append(replace(_measured(mesh, bone_count), guid=mesh_guid, name=mesh_name))
        names.append(SourceNames(mesh_name, mesh.material_name))
    segments = (
        NameTable(tuple(names)).segment(guid),
        *(mesh.data.segment(own.guid) for mesh, own in zip(meshes, records, strict=True)),
        *(mesh.cloth.segment(own.guid) for mesh, own in zip(meshes, records, strict=True) if mesh.cloth),
        *(vertex_stream(mesh.data).segment(own.guid) for mesh, own in zip(meshes, records, strict=True)),
    )
    metadata = replace(record, meshes=tuple(records)).build()
    return Item(kinds.METAMESH, guid, name, metadata, segments, version=METAMESH_ITEM_VERSION)


def read_meshes(item: Item, lod: int | None = None) -> list[MeshPart]:
    """The meshes of one LOD, or of all. Each has a plain material with the name that its source file used."""
    return [mesh_part(stored) for stored in read_stored(item, lod)]


def mesh_part(stored: StoredMesh) -> MeshPart:
    record = stored.record
    mesh = from_edit_data(record.name, stored.data, Material(stored.material_name))
    return MeshPart(mesh, record.material, record.lod, record.tags)


def read_stored(item: Item, lod: int | None = None) -> Iterator[StoredMesh]:
    names = NameTable.of(item).names if item.segment(kinds.NAME_TABLE) else ()
    materials = {row.mesh: row.material for row in names}
    for record in MetameshRecord.of(item).meshes:
        if lod in (None, record.lod):
            yield StoredMesh(record, read_edit_data(item, record), materials.get(record.name, record.name))


def read_edit_data(item: Item, record: MeshRecord) -> EditData:
    if item.segment(kinds.EDIT_DATA, record.guid) or not item.segment(kinds.VERTEX_STREAM, record.guid):
        data = EditData.of(item, record.guid)
    else:
        data = edit_data(VertexStream.of(item, record.guid))
        data = data if record.skin_count else replace(data, skin=data.skin[:0])
    if fault := data.fault():
        raise DamagedError(f'{item} (mesh "{record.name}")', 0, fault)
    return data


def check_mesh(mesh: Mesh, bone_count: int) -> None:
    """Refuse what would tear the mesh apart in the game."""
    numbers = (mesh.positions, mesh.normals, mesh.uvs, mesh.weights, *(morph.offsets for morph in mesh.morphs))
    if not all(np.isfinite(values).all() for values in numbers):
        raise RacekitError(f'The mesh "{mesh.name}" contains numbers that are not finite.', "Export the model again.")
    if not mesh.bones.size:
        return
    if (mesh.bones[mesh.weights > 0] >= bone_count).any():
        raise RacekitError(
            f'The mesh "{mesh.name}" is weighted to bones past the {bone_count} that its skeleton has.',
            "Weight it to the skeleton that will wear it.",
        )
    if unweighted := int((mesh.weights.sum(axis=1) <= 0)[np.unique(mesh.triangles)].sum()):
        raise RacekitError(f'The mesh "{mesh.name}" has {unweighted} vertices with no weight.', "Weight every vertex.")


def _pieces(mesh: Mesh) -> Iterator[Mesh]:
    """The mesh without unused vertices, halved across its longest side until the game can draw each piece."""
    if not len(mesh.triangles):
        return
    mesh = mesh.part(np.arange(len(mesh.triangles)))
    if (
        len(mesh.positions) <= MAX_VERTICES
        and np.count_nonzero(np.bincount(mesh.bones[mesh.weights > 0])) <= MAX_MESH_BONES
    ):
        yield mesh
        return
    heights = mesh.positions[:, np.ptp(mesh.positions, axis=0).argmax()][mesh.triangles].sum(axis=1)
    for half in np.array_split(heights.argsort(kind="stable"), 2):
        yield from _pieces(mesh.part(np.sort(half)))


def _mesh_names(name: str, lods: Sequence[int]) -> Iterator[str]:
    """The Kit's scheme: `name.lod2`, and a number after it where a LOD has several meshes."""
    totals, seen = Counter(lods), Counter[int]()
    for lod in lods:
        yield name + (f".lod{lod}" if lod else "") + (f".{seen[lod]}" if totals[lod] > 1 else "")
        seen[lod] += 1


def _measured(mesh: StoredMesh, bone_count: int) -> MeshRecord:
    data = mesh.data
    points = data.positions if len(data.positions) else np.array([[0, 0, 0, 1]], np.float32)
    low, high = points.min(axis=0), points.max(axis=0)
    centre = (low + high) / 2
    return replace(
        mesh.record,
        frame_count=len(data.frames),
        position_count=len(data.positions),
        triangle_count=len(data.triangles),
        vertex_count=len(data.vertices),
        skin_count=len(data.skin),
        bounds_min=tuple(low.tolist()),
        bounds_max=tuple(high.tolist()),
        centre=tuple(centre.tolist()),
        radius=float(np.linalg.norm(high - centre)),
        bone_count=bone_count if len(data.skin) else 0,
    )
