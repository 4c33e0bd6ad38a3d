"""Make a sculpt or a scan fit for battle: fewer triangles, and a texture in place of its vertex colours."""

from dataclasses import replace
from itertools import compress

import numpy as np
from scipy import ndimage

from rig import Body, Mesh, encode_texture, to_srgb
from rig.arrays import TINY, length
from rig.geometry import face_vectors, interpolate, point_tree, rasterise, simplified, unwrapped_mesh
from rig.names import are_finest

DENSE, BATTLE_TRIANGLES = 60_000, 30_000
"""A mesh with more triangles than the first is simplified to the second, unless the user gives a number."""
_LARGEST_MAP, _SMALLEST_MAP = 1024, 64  # The largest has a texel for each vertex of a million triangles.
_MARGIN = 3  # texels round each patch


def lightened(body: Body, triangles: int | None = None) -> tuple[Body, list[str]]:
    fine = list(compress(body.meshes, are_finest([mesh.name for mesh in body.meshes])))
    count, notes = sum(len(mesh.triangles) for mesh in fine), []
    coarse = fine
    if count > (triangles or DENSE):
        coarse = simplified(fine, triangles or BATTLE_TRIANGLES)
        notes.append(f"Simplified from {count:,} to {sum(len(mesh.triangles) for mesh in coarse):,} triangles.")
    areas = np.array([length(face_vectors(mesh.positions, mesh.triangles)).sum() for mesh in coarse])
    meshes: list[Mesh] = []
    for source, mesh, share in zip(fine, coarse, areas / max(areas.sum(), TINY), strict=True):
        if share and _is_painted(source):
            side = max(_LARGEST_MAP >> int(-np.log2(share) / 2), _SMALLEST_MAP)
            mesh = _baked(source, mesh, side, f"{source.material.name}_{len(meshes)}")
            notes.append("Its vertex colours were made into a texture.")
        if len(mesh.triangles):
            meshes.append(mesh)
    return Body(body.skeleton, tuple(meshes)), list(dict.fromkeys(notes))


def _is_painted(mesh: Mesh) -> bool:
    """New UVs would spoil any map that it has."""
    look = mesh.material
    has_maps = look.colour_map or look.normal_map or look.metallic_roughness_map or look.occlusion_map
    return mesh.colours is not None and not has_maps and bool(np.ptp(mesh.colours[:, :3], axis=0).any())


def _baked(source: Mesh, coarse: Mesh, side: int, name: str) -> Mesh:
    assert source.colours is not None
    mesh = unwrapped_mesh(coarse, _MARGIN / side)
    assert mesh.colours is not None
    texels = rasterise(mesh.uvs * side, mesh.triangles, side, side)
    if len(source.triangles) > 4 * len(coarse.triangles):  # The detail is on the vertices that are gone.
        places = interpolate(mesh.positions, texels.corners, texels.shares)
        colours = source.colours[point_tree(source.positions).query(places, eps=0.5)[1]]
    else:
        colours = interpolate(mesh.colours, texels.corners, texels.shares)
    image, is_empty = np.zeros((side * side, 3), np.uint8), np.ones(side * side, bool)
    corners = np.minimum((mesh.uvs * side).astype(int), side - 1) @ [1, side]  # A tiny patch may cover no texel.
    for pixels, values in ((corners, mesh.colours), (texels.pixels, colours)):
        image[pixels], is_empty[pixels] = to_srgb(values[:, :3]), False
    nearest = ndimage.distance_transform_edt(is_empty.reshape(side, side), return_distances=False, return_indices=True)
    texture = encode_texture(name, image.reshape(side, side, 3)[tuple(np.asarray(nearest))])
    return replace(mesh, colours=None, material=replace(mesh.material, name=name, colour_map=texture))
