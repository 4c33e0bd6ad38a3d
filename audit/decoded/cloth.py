"""The cloth of a metamesh as its package has it, however faulty."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from audit.reader import Reader
from rig.geometry import islands
from tpactool import NO_GUID, Item, cook_fault, kinds, map_fault
from tpactool.formats import SIMULATED, ClothCook, ClothMap, EditData, MeshRecord, MetameshRecord


@dataclass(frozen=True, eq=False)
class ClothAsset:
    item: Item
    record: MetameshRecord
    lacks_proxy: bool
    faults: dict[str, str]  # by the name of a mesh
    loose: dict[str, int]  # how many of its particles no constraints join to a pin


def read_cloth_asset(reader: Reader, item: Item) -> ClothAsset | None:
    record = reader.record(MetameshRecord, item)
    simulated = [mesh for mesh in record.meshes if SIMULATED in mesh.flags] if record else []
    if not (record and simulated):
        return None
    has_proxy = record.cloth_mesh != NO_GUID
    proxy = reader.by_guid(record.cloth_mesh, kinds.METAMESH) if has_proxy else None
    proxy_record = proxy and reader.record(MetameshRecord, proxy)
    holder, cooked = (proxy, proxy_record.meshes[:1]) if proxy and proxy_record else (item, simulated)
    faults, loose, count = {}, {}, None
    for mesh, cook in _cooks(reader, holder, cooked):
        if fault := cook_fault(cook, mesh, reader.record(EditData, holder, mesh.guid)):
            faults[mesh.name] = fault
        else:
            count = cook.particle_count
            loose[mesh.name] = int(
                (islands(cook.pairs[:, [0, 1, 1]].astype(np.intp), count) >= cook.first_moving).sum()
            )
    for mesh in simulated if has_proxy else ():
        if (cloth_map := reader.record(ClothMap, item, mesh.guid)) and (fault := map_fault(cloth_map, mesh, count)):
            faults[mesh.name] = fault
    return ClothAsset(item, record, has_proxy and not reader.index.by_guid(record.cloth_mesh), faults, loose)


def _cooks(reader: Reader, item: Item, meshes: Iterable[MeshRecord]) -> Iterator[tuple[MeshRecord, ClothCook]]:
    return ((mesh, cook) for mesh in meshes if (cook := reader.record(ClothCook, item, mesh.guid)))
