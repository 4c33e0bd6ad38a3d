"""Weights for the parts of a rigged body that its artist left without."""

import numpy as np
from scipy.sparse import csgraph

from reframe.autorig.diffusion import at_skin, diffused
from reframe.autorig.pieces import Welded, with_rigid_pieces
from reframe.autorig.solid import solid_of
from rig import Body
from rig.arrays import Floats
from rig.geometry import face_vectors, interpolate, point_tree, scatter

_SAMPLES = 60_000
_NEAR = 1.2  # of the weighted skin's size
_FIXED, _LOOSE = 50.0, 0.02  # how firmly a voxel keeps the artist's weights, and those of the nearest such voxel


def missing_weights(body: Body) -> Floats:
    """A table (vertices, bones) whose rows for unweighted vertices are spread through the body from the others.

    So a sleeve follows its arm, though the hip may be nearer, and a loose buckle stays rigid.
    """
    table = body.weights.copy()
    is_bare = np.asarray(~table.any(axis=1))
    known, values = body.positions[~is_bare], table[~is_bare]
    if not face_vectors(body.positions, body.triangles).any():
        table[is_bare] = values[point_tree(known).query(body.positions[is_bare])[1]]
        return table
    if len(whole := body.triangles[~is_bare[body.triangles].any(axis=1)]):
        corners, shares = scatter(body.positions, whole, _SAMPLES)
        known = np.vstack([known, interpolate(body.positions, corners, shares)])
        values = np.vstack([values, table[corners[np.arange(_SAMPLES), shares.argmax(axis=1)]]])
    # A floor or a backdrop would make the voxels too coarse for the body.
    is_near = (np.abs(body.positions - known.mean(axis=0)) < _NEAR * np.ptp(known, axis=0).max()).all(axis=1)
    near = body.triangles[is_near[body.triangles].all(axis=1)]
    solid, skin = solid_of(body.positions, near if len(whole) else body.triangles), Welded.of(body)
    gaps, samples = map(np.asarray, point_tree(known).query(solid.points, distance_upper_bound=4 * solid.size))
    if not len(fixed := np.flatnonzero(gaps <= max(0.9 * solid.size, gaps.min()))) or np.isinf(gaps.min()):
        table[is_bare] = values[point_tree(known).query(body.positions[is_bare])[1]]
        return table
    nearest = csgraph.dijkstra(solid.graph(), indices=fixed, return_predecessors=True, min_only=True)[2]
    labels = values[samples[nearest]]
    used = np.flatnonzero(labels[point_tree(solid.points).query(body.positions[is_bare])[1]].any(axis=0))
    others = 1 - labels[:, used].sum(axis=1, keepdims=True)
    holds = np.where(np.isin(np.arange(len(labels)), fixed), _FIXED, _LOOSE)
    weights = diffused(solid.links[solid.is_face], np.hstack([labels[:, used], others]), holds)[:, :-1] + 1e-9
    spread = np.zeros((len(skin.positions), table.shape[1]))
    spread[:, used] = at_skin(solid, weights, skin.positions, skin.normals)
    is_attached = np.isin(skin.pieces, skin.pieces[skin.points[~is_bare]])
    rigid = with_rigid_pieces(spread, skin, float(np.ptp(known, axis=0).max()))
    spread = np.where(is_attached[:, None], spread, rigid)
    spread[skin.points[~is_bare]] = table[~is_bare]  # No seam opens.
    table[is_bare] = spread[skin.points[is_bare]]
    return table
