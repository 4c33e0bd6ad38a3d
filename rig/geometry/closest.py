"""The nearest point of a triangle surface, and which side of it a point is on."""

from dataclasses import dataclass

import numpy as np

from rig.arrays import TINY, Floats, Ints, dot, length, unit


@dataclass(frozen=True, eq=False)
class Nearest:
    corners: Ints  # (n, 3), the vertices of the nearest triangle
    shares: Floats  # (n, 3), how much of each corner, as `rig.surface.interpolate` takes them
    distances: Floats  # (n,), negative inside
    normals: Floats  # (n, 3), the triangle's


def nearest_on(points: Floats, positions: Floats, triangles: Ints) -> Nearest:
    corners = triangles[nearby_triangles(points, positions, triangles, 1)[:, 0]]
    shares, offsets, normals = _onto(points, positions[corners])
    return Nearest(corners, shares, np.copysign(length(offsets), dot(offsets, normals)), normals)


def nearby_triangles(points: Floats, positions: Floats, triangles: Ints, count: int, among: int = 32) -> Ints:
    """For each point, its nearest triangles (n, count), out of those whose middles are nearest."""
    from scipy.spatial import KDTree

    corners = positions[triangles]
    ranks = list(range(1, min(among, len(triangles)) + 1))
    found = np.asarray(KDTree(corners.mean(axis=1), balanced_tree=False).query(points, ranks)[1])
    _, offsets, normals = _onto(points[:, None], corners[found])
    return np.take_along_axis(found, np.argsort(_rank(offsets, normals), axis=1, kind="stable")[:, :count], axis=1)


def signed_distance(points: Floats, corners: Floats) -> Floats:
    """From each point (..., 3) to the nearest of its own triangles (..., k, 3, 3). Negative inside."""
    _, offsets, normals = _onto(points[..., None, :], corners)
    best = _rank(offsets, normals).argmin(axis=-1)[..., None]
    return np.take_along_axis(np.copysign(length(offsets), dot(offsets, normals)), best, axis=-1)[..., 0]


def enclosed(points: Floats, positions: Floats, triangles: Ints) -> Ints:
    """The points from which a ray along +X leaves the surface more often than it enters."""
    if not len(points):
        return np.zeros(0, dtype=np.intp)
    corners = positions[triangles].T  # (axis, corner, triangle)
    low, high = corners.min(axis=1), corners.max(axis=1)
    near = np.flatnonzero(
        ((low[1:] <= points.max(axis=0)[1:, None]) & (high[1:] >= points.min(axis=0)[1:, None])).all(0)
    )
    y, z = points[:, [1]], points[:, [2]]
    which, hit = np.nonzero((low[1, near] <= y) & (y < high[1, near]) & (low[2, near] <= z) & (z < high[2, near]))
    x, y, z = corners[:, :, near[hit]] - points[which].T[:, None]
    areas = np.roll(y, -1, axis=0) * np.roll(z, -2, axis=0) - np.roll(z, -1, axis=0) * np.roll(y, -2, axis=0)
    facing = (areas > 0).all(axis=0).astype(int) - (areas < 0).all(axis=0)
    ahead = (areas * x).sum(axis=0) * facing > 0
    return np.flatnonzero(np.bincount(which, facing * ahead, minlength=len(points)) > 0)


def _rank(offsets: Floats, normals: Floats) -> Floats:
    # Triangles that share the nearest edge tie, and only the one that faces the point most squarely knows its side.
    return np.asarray(length(offsets) - 1e-4 * np.abs(dot(offsets, normals)))


def _onto(points: Floats, corners: Floats) -> tuple[Floats, Floats, Floats]:
    """The shares of each triangle's nearest point, the offset from there to the point, and the normal."""
    sides = np.roll(corners, -1, axis=-2) - corners
    spokes = points[..., None, :] - corners
    area = np.cross(sides[..., 0, :], sides[..., 1, :])
    within = np.roll(dot(np.cross(sides, spokes), area[..., None, :]), -1, axis=-1)
    along = np.clip(dot(spokes, sides) / (dot(sides, sides) + TINY), 0, 1)
    gaps = spokes - along[..., None] * sides
    start = dot(gaps, gaps).argmin(axis=-1)[..., None] == np.arange(3)
    on_edge = start * (1 - along) + np.roll(start * along, 1, axis=-1)
    total = within.sum(axis=-1, keepdims=True)
    is_over = (within >= 0).all(axis=-1, keepdims=True) & (total > TINY**2)
    shares = np.where(is_over, within / np.maximum(total, TINY**2), on_edge)
    return shares, np.einsum("...c,...ck->...k", shares, spokes), unit(area)
