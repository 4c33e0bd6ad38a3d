"""A copy of a metamesh in another shape, under a new name."""

from collections.abc import Callable
from dataclasses import replace

from rig.mesh import Mesh
from tpactool.formats.metamesh import CLOTH_FLAGS, MetameshRecord
from tpactool.geometry import to_edit_data
from tpactool.guids import NO_GUID
from tpactool.items import Item
from tpactool.meshes import MeshPart, StoredMesh, assemble, check_mesh, mesh_part, read_stored


def reshaped_metamesh(item: Item, module: str, name: str, reshape: Callable[[MeshPart], Mesh], bone_count: int) -> Item:
    """Every mesh of every LOD with the positions, normals, weights and morphs that `reshape` gives its vertices.

    Materials, UVs, colours and tags stay. Cloth goes, since its data holds only for the shape it was cooked from.
    """
    old = MetameshRecord.of(item)
    meshes = []
    for stored in read_stored(item):
        mesh = reshape(mesh_part(stored))
        check_mesh(mesh, bone_count)
        data = to_edit_data(mesh)
        for field in ("uv", "second_uv", "colour", "second_colour"):
            data.vertices[field] = stored.data.vertices[field]
        if len(data.frames) == len(stored.data.frames):
            data = replace(data, frame_times=stored.data.frame_times)
        flags = tuple(flag for flag in stored.record.flags if flag not in CLOTH_FLAGS)
        if flags != stored.record.flags or old.cloth_mesh != NO_GUID:
            data.vertices["colour"][:, 3] = 255  # It said how far the cloth may move, and would now cut holes.
        meshes.append(StoredMesh(replace(stored.record, flags=flags, cloth_material=""), data, stored.material_name))
    record = replace(old, source=NO_GUID, cloth_body="", cloth_mesh=NO_GUID, original=NO_GUID, variations=())
    return assemble(module, name, record, meshes, bone_count)
