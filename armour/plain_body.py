"""A body as nothing but its shape and weights, in an order of their own.

A fit samples the surface, so it depends on the order of the triangles. With this, a body gives the same armour
whether it comes from a model or from a package, however its meshes were cut or joined.
"""

import numpy as np

from rig import Body, Material, Mesh, strongest
from rig.geometry import vertex_normals
from rig.names import MeshKind

_APART: tuple[MeshKind, ...] = ("hair", "beard", "prop")  # Armour is not fitted to these as it is to the rest.


def plain_body(body: Body) -> Body:
    groups: dict[MeshKind, list[Mesh]] = {kind: [] for kind in ("skin", *_APART)}
    for mesh in body.meshes:
        groups[mesh.kind if mesh.kind in _APART else "skin"].append(mesh)
    parts = {kind: Body(body.skeleton, tuple(meshes)) for kind, meshes in groups.items() if meshes}
    return Body(body.skeleton, tuple(_sorted(part, kind) for kind, part in parts.items() if len(part.triangles)))


def _sorted(part: Body, kind: MeshKind) -> Mesh:
    used, corners = np.unique(part.triangles, return_inverse=True)
    rows = np.column_stack([part.positions, *strongest(part.weights)])[used] + 0.0  # without negative zeros
    order = np.lexsort(rows.T[::-1])
    is_new = np.append(True, (np.diff(rows[order], axis=0) != 0).any(axis=1))
    places = np.empty(len(rows), np.intp)
    places[order] = np.cumsum(is_new) - 1
    rows, triangles = rows[order[is_new]], places[corners.reshape(-1, 3)]
    triangles = np.take_along_axis(triangles, (triangles.argmin(axis=1)[:, None] + np.arange(3)) % 3, axis=1)
    triangles = triangles[np.lexsort(triangles.T[::-1])]
    positions = np.ascontiguousarray(rows[:, :3])
    bones, weights = np.hsplit(rows[:, 3:], 2)
    normals, uvs = vertex_normals(positions, triangles), np.zeros((len(rows), 2))
    return Mesh(kind, positions, normals, uvs, triangles, bones.astype(np.intp), weights, Material(""), kind=kind)
