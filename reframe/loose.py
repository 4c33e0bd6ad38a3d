"""Geometry that is no part of the skin: specks, and vertices that the artist left unweighted."""

from dataclasses import replace

import numpy as np

from rig import Body, Mesh, by_mesh, strongest
from rig.arrays import Bools, Floats
from rig.geometry import face_vectors, islands, point_tree, weld

_TOUCHING = 0.1  # of the body's size: a piece with no weights and further than this from the skin is scenery


def without_specks(body: Body) -> Body:
    """The body less the faces of no area that lie away from it. Nobody sees them, yet they would set its height."""
    if not len(body.triangles):
        return body
    flat = ~face_vectors(body.positions, body.triangles).any(axis=1)
    if flat.all() or not flat.any():
        return body
    seen = body.positions[body.triangles[~flat].ravel()]
    outside = ((body.positions < seen.min(axis=0)) | (body.positions > seen.max(axis=0))).any(axis=1)
    parts = zip(body.meshes, by_mesh(outside, body.meshes), strict=True)
    meshes = (mesh.part(~_touching(mesh, out)) if out.any() else mesh for mesh, out in parts)
    return Body(body.skeleton, tuple(mesh for mesh in meshes if len(mesh.triangles)))


def _touching(mesh: Mesh, vertices: Bools) -> Bools:
    """The triangles with a corner on one of these vertices."""
    return np.asarray(vertices[mesh.triangles].any(axis=1))


def fully_weighted(body: Body) -> tuple[Body, list[str]]:
    """The body with every vertex on a bone, and a note for each mesh that needed it."""
    weighted = [mesh.weights.any(axis=1) for mesh in body.meshes]
    if all(rows.all() for rows in weighted):
        return body, []
    from reframe.autorig.repair import missing_weights

    skinned = np.flatnonzero(np.concatenate(weighted))
    tree = point_tree(body.positions[skinned])
    reach = _TOUCHING * np.ptp(body.positions[skinned], axis=0).max()
    meshes, notes = [], []
    for mesh, has_weights, table in zip(
        body.meshes, weighted, by_mesh(missing_weights(body), body.meshes), strict=True
    ):
        if has_weights.all():
            meshes.append(mesh)
            continue
        distances, _ = tree.query(mesh.positions)
        # A whole mesh with no weights has been classified, and is here because it is wanted.
        stray = _stray_islands(mesh, has_weights | (distances <= reach) | (not has_weights.any()))
        mesh = _with_missing_weights(mesh, table)
        if stray.any():
            mesh = mesh.part(~_touching(mesh, stray))
            notes.append(f'Left out a piece of "{mesh.name}" that follows no bone and is not on the body.')
        meshes.append(mesh)
        if count := np.count_nonzero(~has_weights & ~stray):
            notes.append(f'{count:,} vertices of "{mesh.name}" had no weights. They now follow the surface under them.')
    return Body(body.skeleton, tuple(meshes)), notes


def _stray_islands(mesh: Mesh, on_body: Bools) -> Bools:
    """The vertices that no edges lead to from the body."""
    if on_body.all():
        return ~on_body
    first, points = weld(mesh.positions)
    labels = islands(points[mesh.triangles], len(first))[points]
    return ~np.isin(labels, labels[on_body])


def _with_missing_weights(mesh: Mesh, table: Floats) -> Mesh:
    bones, weights = strongest(table, max(mesh.bones.shape[1], 4))
    own = np.flatnonzero(mesh.weights.any(axis=1))
    bones[own], weights[own] = 0, 0
    bones[own, : mesh.bones.shape[1]], weights[own, : mesh.bones.shape[1]] = mesh.bones[own], mesh.weights[own]
    return replace(mesh, bones=bones, weights=weights)
