"""A copy of a metamesh with another shape. Cloth is cooked again, since its data is true only for one shape."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from racekit_common import RacekitError
from rig import Mesh
from tpactool import kinds
from tpactool.cloth import cook_cloth
from tpactool.cloth_maps import map_cloth
from tpactool.formats.cloth import ClothCook
from tpactool.formats.metamesh import CLOTH_FLAGS, SIMULATED, MetameshRecord
from tpactool.geometry import to_edit_data
from tpactool.guids import NO_GUID
from tpactool.items import Item, ItemDependency
from tpactool.meshes import MeshPart, StoredMesh, assemble, check_mesh, mesh_part, read_stored

Reshape = Callable[[MeshPart], Mesh]


def reshaped_metamesh(
    item: Item, module: str, name: str, reshape: Reshape, bone_count: int, proxy: Item | None = None
) -> Item:
    """Every mesh of every LOD with the positions, normals, weights and morphs that `reshape` gives its vertices.

    Materials, UVs, colours, tags and cloth stay. Cloth that a proxy moves needs the `reshaped_proxy`, and without
    that follows the bones, as does cloth that can't be cooked.
    """
    old = MetameshRecord.of(item)
    has_proxy, driver = old.cloth_mesh != NO_GUID, next(read_stored(proxy)) if proxy else None
    meshes = []
    for stored in read_stored(item):
        mesh = _reshaped(stored, reshape, bone_count, SIMULATED in stored.record.flags and not has_proxy)
        if SIMULATED in mesh.record.flags and proxy and driver:
            mesh = replace(mesh, cloth=map_cloth(mesh.data, driver.data, ClothCook.of(proxy, driver.record.guid)))
        elif SIMULATED in mesh.record.flags and not has_proxy:
            with suppress(RacekitError):
                mesh = replace(mesh, cloth=cook_cloth(mesh.data, name))
        meshes.append(mesh if mesh.cloth or SIMULATED not in mesh.record.flags else _stiff(mesh))
    record = _copy(old)
    if not any(mesh.cloth for mesh in meshes):
        return assemble(module, name, replace(record, cloth_body=""), meshes, bone_count)
    if not (proxy and driver):
        return assemble(module, name, record, meshes, bone_count)
    new = assemble(module, name, replace(record, cloth_mesh=proxy.guid), meshes, bone_count)
    return replace(new, dependencies=(ItemDependency(proxy.guid, driver.record.guid, kinds.CLOTH_COOK),))


def reshaped_proxy(item: Item, module: str, name: str, reshape: Reshape, bone_count: int) -> Item:
    """The coarse metamesh that is simulated in a garment's place. It has a cook and no cloth flag."""
    meshes = [_reshaped(stored, reshape, bone_count, True) for stored in read_stored(item)]
    if not meshes:
        raise RacekitError(f"{item} is empty.", "Save it again in the Kit.")
    meshes[0] = replace(meshes[0], cloth=cook_cloth(meshes[0].data, item.name))
    return assemble(module, name, _copy(MetameshRecord.of(item)), meshes, bone_count)


def _copy(record: MetameshRecord) -> MetameshRecord:
    return replace(record, source=NO_GUID, cloth_mesh=NO_GUID, original=NO_GUID, variations=())


def _reshaped(stored: StoredMesh, reshape: Reshape, bone_count: int, is_simulated: bool) -> StoredMesh:
    """Simulated positions stay apart where they were, or a slit would be sewn up."""
    mesh, old = reshape(mesh_part(stored)), stored.data
    check_mesh(mesh, bone_count)
    data = to_edit_data(mesh, old.vertices["position"] if is_simulated else None)
    for field in ("uv", "second_uv", "colour", "second_colour"):
        data.vertices[field] = old.vertices[field]
    if len(data.frames) == len(old.frames):
        data = replace(data, frame_times=old.frame_times)
    return replace(stored, data=data)


def _stiff(mesh: StoredMesh) -> StoredMesh:
    mesh.data.vertices["colour"][:, 3] = 255  # It said how far the cloth may move, and would now cut holes.
    flags = tuple(flag for flag in mesh.record.flags if flag not in CLOTH_FLAGS)
    return replace(mesh, record=replace(mesh.record, flags=flags, cloth_material=""))
