"""The cloth of a metamesh item: reading it for a simulation, and checking it against its meshes."""

from dataclasses import replace

import numpy as np

from rig import Cloth
from rig.arrays import length
from tpactool import kinds
from tpactool.cloth import particle_positions
from tpactool.errors import DamagedError
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.edit_data import EditData
from tpactool.formats.metamesh import SIMULATED, MeshRecord, MetameshRecord
from tpactool.guids import NO_GUID
from tpactool.items import Item

_PACKING_ERROR = 0.001  # metres; a packed position is within 0.1 mm on each axis


def has_cloth(item: Item) -> bool:
    """Quick, since no record is decoded."""
    return any(segment.kind in (kinds.CLOTH_COOK, kinds.CLOTH_MAP) for segment in item.segments)


def with_cloth_body(item: Item, name: str) -> Item:
    return item.with_metadata(replace(MetameshRecord.of(item), cloth_body=name).build())


def read_cloth(item: Item, proxy: Item | None, lod: int = 0) -> list[Cloth | None]:
    """For each mesh of the LOD, its cloth if it has any. `proxy` is the metamesh that the record names, if any."""
    record = MetameshRecord.of(item)
    return [_cloth_of(item, record, mesh, proxy) for mesh in record.meshes if mesh.lod == lod]


def _cloth_of(item: Item, record: MetameshRecord, mesh: MeshRecord, proxy: Item | None) -> Cloth | None:
    if SIMULATED not in mesh.flags:
        return None
    holder, simulated = item, mesh
    if record.cloth_mesh != NO_GUID:
        if not (proxy and item.segment(kinds.CLOTH_MAP, mesh.guid) and (meshes := MetameshRecord.of(proxy).meshes)):
            return None
        holder, simulated = proxy, meshes[0]
    if not holder.segment(kinds.CLOTH_COOK, simulated.guid):
        return None
    cook = ClothCook.of(holder, simulated.guid)
    cloth_map = ClothMap.of(item, mesh.guid) if holder is proxy else None
    if fault := cook_fault(cook, simulated) or (cloth_map and map_fault(cloth_map, mesh, cook.particle_count)):
        raise DamagedError(f'{item} (mesh "{mesh.name}")', 0, fault)
    cloth = _unpacked(cook, simulated.cloth_reach)
    if not cloth_map:
        return cloth
    shares = cloth_map.weights.reshape(-1, 4)[:, :3] * (EditData.of(item, mesh.guid).vertices["colour"][:, 3:] > 0)
    return replace(cloth, corners=cloth_map.particles.reshape(-1, 3).astype(np.intp), shares=shares.astype(float))


def _unpacked(cook: ClothCook, reach: float) -> Cloth:
    count, ranges = cook.particle_count, _ranges(cook)
    order = np.concatenate(
        [np.zeros(0, int), *(np.arange(start, start + size) for start, size in ranges.reshape(-1, 2))]
    )
    is_free = np.arange(count) >= cook.first_moving
    return Cloth(
        points=particle_positions(cook),
        bones=cook.bones.reshape(count, -1).astype(np.intp),
        weights=cook.weights.reshape(count, -1).astype(float),
        freedom=reach * is_free * cook.freedom.astype(float),
        inverse_masses=is_free * cook.inverse_masses.astype(float),
        anchors=cook.anchors["particle"].astype(np.intp),
        anchor_lengths=cook.anchors["distance"] * float(cook.anchor_scale),
        pairs=cook.pairs[order].astype(np.intp),
        rest_lengths=cook.rest_lengths[order].astype(float),
        is_edge=np.tile([1, 0, 0], len(ranges)).repeat(ranges[..., 1].ravel()),
        set_ends=np.cumsum(ranges[..., 1].sum(axis=1)),
        corners=cook.vertex_particles[:, None].astype(np.intp),
        shares=np.ones((len(cook.vertex_particles), 1)),
    )


def _ranges(cook: ClothCook) -> np.typing.NDArray[np.intp]:
    """The start and count of each set's stretch, bend and shear constraints: (sets, 3, 2)."""
    return np.array(cook.constraint_sets.tolist(), np.intp).reshape(-1, 3, 2)


def cook_fault(cook: ClothCook, mesh: MeshRecord, data: EditData | None = None) -> str | None:
    """Why the game can't simulate a mesh with this cook, if it can't."""
    count = cook.particle_count
    each = (cook.normals, cook.freedom, cook.inverse_masses, cook.anchors)
    if (
        not count
        or {len(cook.positions) / 2, *map(len, each)} != {count}
        or {len(cook.bones), len(cook.weights)} not in ({0}, {4 * count})
        or {len(cook.pairs), len(cook.rest_lengths)} != {cook.constraint_count}
        or len(cook.corners) != cook.corner_count
        or _ranges(cook).sum(axis=-1).max(initial=0) > cook.constraint_count
    ):
        return "its cloth's arrays do not have the sizes that the cloth states"
    if any(
        (rows >= count).any() for rows in (cook.pairs, cook.corners, cook.vertex_particles, cook.anchors["particle"])
    ):
        return f"its cloth uses a particle past the {count:,} that there are"
    if not all(np.isfinite(v).all() for v in (cook.rest_lengths, cook.freedom, cook.inverse_masses, cook.weights)):
        return "its cloth contains a number that is not finite"
    if len(cook.vertex_particles) != mesh.vertex_count:
        return f"its cloth was cooked for {len(cook.vertex_particles):,} vertices, and it has {mesh.vertex_count:,}"
    if data and not data.fault() and len(data.vertices) == mesh.vertex_count:
        gaps = length(particle_positions(cook)[cook.vertex_particles] - data.positions[data.vertices["position"], :3])
        if (gap := gaps.max(initial=0)) > _PACKING_ERROR:
            return f"its cloth was cooked for another shape, up to {100 * gap:.1f} cm away"
    return None


def map_fault(cloth_map: ClothMap, mesh: MeshRecord, particle_count: int | None = None) -> str | None:
    if {len(cloth_map.particles) / 3, len(cloth_map.weights) / 4} != {mesh.vertex_count}:
        return f"its cloth map is for {len(cloth_map.particles) // 3:,} vertices, and it has {mesh.vertex_count:,}"
    if particle_count is not None and (cloth_map.particles >= particle_count).any():
        return f"its cloth map uses a particle past the {particle_count:,} that its proxy has"
    return None if np.isfinite(cloth_map.weights).all() else "its cloth map contains a number that is not finite"
