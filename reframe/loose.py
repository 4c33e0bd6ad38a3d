"""Geometry that is no part of the skin: held props, scenery, and vertices that the artist left unweighted."""

from dataclasses import replace

import numpy as np

from rig.arrays import Floats
from rig.body import Body
from rig.humanoid.props import held_props
from rig.humanoid.roles import Humanoid
from rig.mesh import Mesh
from rig.weights import strongest

_TOUCHING = 0.1  # of the body's size: a mesh with no weights and further than this from the skin is scenery


def without_props(body: Body, humanoid: Humanoid) -> tuple[Body, list[str]]:
    """The body with nothing in its hands, and the names of what it held. The game gives a troop its weapons."""
    whole_meshes = held_props(body, humanoid)
    prop_bones = np.flatnonzero([owner is None for owner in humanoid.owners])
    meshes, names = [], []
    for number, mesh in enumerate(body.meshes):
        held = (mesh.weight_on(prop_bones) > 0.5)[mesh.triangles].any(axis=1) | (number in whole_meshes)
        if held.all():
            names.append(mesh.name)
        elif held.any():
            names += [body.skeleton.names[bone] for bone in np.intersect1d(prop_bones, mesh.bones[mesh.weights > 0.5])]
            meshes.append(mesh.part(np.flatnonzero(~held)))
        else:
            meshes.append(mesh)
    return Body(body.skeleton, tuple(meshes)), list(dict.fromkeys(names))


def fully_weighted(body: Body) -> tuple[Body, list[str]]:
    """The body with every vertex on a bone, and a note for each mesh that needed it."""
    weighted = [mesh.weights.any(axis=1) for mesh in body.meshes]
    if all(rows.all() for rows in weighted):
        return body, []
    from scipy.spatial import KDTree

    skinned = np.flatnonzero(np.concatenate(weighted))
    tree = KDTree(body.positions[skinned])
    reach = _TOUCHING * np.ptp(body.positions[skinned], axis=0).max()
    meshes, notes = [], []
    for mesh, has_weights in zip(body.meshes, weighted, strict=True):
        if has_weights.all():
            meshes.append(mesh)
            continue
        distances, nearest = tree.query(mesh.positions)
        if not has_weights.any() and np.median(distances) > reach:
            notes.append(f'Left out "{mesh.name}": it follows no bone and is not on the body.')
            continue
        meshes.append(_with_missing_weights(mesh, body.weights[skinned[nearest]]))
        count = np.count_nonzero(~has_weights)
        notes.append(f'{count:,} vertices of "{mesh.name}" had no weights. They now follow the nearest skin.')
    return Body(body.skeleton, tuple(meshes)), notes


def _with_missing_weights(mesh: Mesh, table: Floats) -> Mesh:
    bones, weights = strongest(table, max(mesh.bones.shape[1], 4))
    own = np.flatnonzero(mesh.weights.any(axis=1))
    bones[own], weights[own] = 0, 0
    bones[own, : mesh.bones.shape[1]], weights[own, : mesh.bones.shape[1]] = mesh.bones[own], mesh.weights[own]
    return replace(mesh, bones=bones, weights=weights)
