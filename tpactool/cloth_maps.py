"""Tie a drawn mesh to the proxy that is simulated in its place.

A vertex is at its three particles' weighted sum, plus an offset along their normals' weighted sum at length 1. That
gives the vertices of two Kit maps within half a millimetre.
"""

import numpy as np

from rig.arrays import Floats, Ints, length
from rig.geometry import nearby_triangles
from tpactool.cloth import particle_normals, particle_positions
from tpactool.formats.cloth import ClothCook, ClothMap
from tpactool.formats.edit_data import EditData

_CANDIDATES = 4  # triangles that are tried for each vertex
_ROUNDS = 8
_MISS_COST = 1000  # A millimetre's miss is as bad as lying a whole triangle outside.


def map_cloth(drawn: EditData, proxy: EditData, cook: ClothCook) -> ClothMap:
    points = drawn.positions[:, :3].astype(float)
    positions, normals = particle_positions(cook), particle_normals(cook)
    is_free = np.zeros(len(points), bool)
    is_free[drawn.vertices["position"]] = drawn.vertices["colour"][:, 3] > 0
    moving, every = cook.corners.reshape(-1, 3), cook.vertex_particles[proxy.triangles]
    corners, values = np.zeros((len(points), 3), np.uint16), np.zeros((len(points), 4), np.float32)
    for rows, triangles in ((is_free, moving), (~is_free, every)):
        if rows.any():
            corners[rows], values[rows] = _tied(points[rows], positions, normals, triangles.astype(np.intp))
    owners = drawn.vertices["position"]
    return ClothMap(particles=corners[owners].ravel(), weights=values[owners].ravel())


def _tied(points: Floats, positions: Floats, normals: Floats, triangles: Ints) -> tuple[Ints, Floats]:
    """Each point's corners (n, 3), and its three weights and offset (n, 4), by Newton's method."""
    corners = triangles[nearby_triangles(points, positions, triangles, _CANDIDATES)]
    places, ways = positions[corners], normals[corners]  # (n, candidates, corner, 3)
    sides, turns = (values[..., 1:, :] - values[..., :1, :] for values in (places, ways))
    found = np.zeros((*corners.shape[:2], 3))  # two weights, and an offset along the normal as it is summed
    found[..., :2] = 1 / 3

    def weighted(first: Floats, others: Floats) -> Floats:
        return np.asarray(first[..., 0, :] + (found[..., :2, None] * others).sum(axis=-2))

    def misses() -> Floats:
        return np.asarray(points[:, None] - weighted(places, sides) - found[..., 2:] * weighted(ways, turns))

    for _ in range(_ROUNDS):
        slopes = np.concatenate([sides + found[..., 2, None, None] * turns, weighted(ways, turns)[..., None, :]], -2)
        found += np.linalg.solve(slopes @ slopes.mT + 1e-12 * np.eye(3), slopes @ misses()[..., None])[..., 0]
    weights = np.concatenate([1 - found[..., :2].sum(axis=-1, keepdims=True), found[..., :2]], axis=-1)
    offsets = found[..., 2] * length(weighted(ways, turns))
    best = np.arange(len(points)), (_MISS_COST * length(misses()) - weights.min(axis=-1).clip(max=0)).argmin(axis=1)
    return corners[best], np.column_stack([weights[best], offsets[best]])
