"""Add meshes to a finished metamesh. Its own stay as they are stored."""

from collections.abc import Sequence
from dataclasses import replace

from tpactool import kinds
from tpactool.formats.metamesh import MetameshRecord, NameTable
from tpactool.items import Item
from tpactool.meshes import MeshPart, metamesh_item


def with_more_parts(item: Item, module: str, parts: Sequence[MeshPart], bone_count: int) -> Item:
    """Each of the item's LODs gets the parts of that LOD, or else of the nearest finer one."""
    record, levels = MetameshRecord.of(item), {part.lod for part in parts}
    nearest = {mesh.lod: max(levels & {*range(mesh.lod + 1)}, default=min(levels)) for mesh in record.meshes}
    wanted = [replace(part, lod=lod) for lod, level in nearest.items() for part in parts if part.lod == level]
    more = metamesh_item(module, f"{item.name}_x", wanted, bone_count)
    meshes = sorted((*record.meshes, *MetameshRecord.of(more).meshes), key=lambda mesh: mesh.lod)
    names = {row.mesh: row for each in (item, more) for row in NameTable.of(each).names}
    table = NameTable(tuple(names[mesh.name] for mesh in meshes)).segment(item.guid)

    # The Kit's order: by kind, and in each kind as the meshes are listed.
    data = [segment for each in (item, more) for segment in each.segments if segment.kind != kinds.NAME_TABLE]
    order, owners = [segment.kind for segment in data], [mesh.guid for mesh in meshes]
    data.sort(key=lambda segment: (order.index(segment.kind), owners.index(segment.owner)))
    return replace(item.with_metadata(replace(record, meshes=tuple(meshes)).build()), segments=(table, *data))
