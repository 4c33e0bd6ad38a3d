"""The nearest of some points, or the nearest point of a triangle surface and which side of it a point is on."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from rig.arrays import TINY, Floats, Ints, cross, dot, gathered, length, unit
from rig.geometry.surface import face_vectors

if TYPE_CHECKING:
    from scipy.spatial import KDTree

_TIE = 1e-4  # of a distance: enough to outweigh rounding, and no more
_CANDIDATES = 32  # A long triangle's middle may be far from its nearest point.


@dataclass(frozen=True, eq=False)
class Nearest:
    corners: Ints  # (n, 3), the vertices of the nearest triangle
    shares: Floats  # (n, 3), how much of each corner, as `surface.interpolate` takes them
    distances: Floats  # (n,), negative inside
    normals: Floats  # (n, 3), the triangle's


def nearest_on(points: Floats, positions: Floats, triangles: Ints) -> Nearest:
    corners = triangles[nearby_triangles(points, positions, triangles, 1)[:, 0]]
    shares, offsets, normals = _onto(points, gathered(positions, corners))
    return Nearest(corners, shares, np.copysign(length(offsets), dot(offsets, normals)), normals)


def nearest_points(points: Floats, targets: Floats, slack: float = 0.0) -> tuple[Ints, Floats]:
    """Each point's nearest target and its distance. With `slack`, one that is that share further may do."""
    distances, found = point_tree(targets).query(points, eps=slack)
    return np.asarray(found), np.asarray(distances)


def point_tree(points: Floats) -> "KDTree":
    from scipy.spatial import KDTree

    return KDTree(points, balanced_tree=False)  # Balancing takes longer than it saves.


def nearby_triangles(points: Floats, positions: Floats, triangles: Ints, count: int) -> Ints:
    """For each point, its nearest triangles (n, count), out of those whose middles are nearest."""
    corners = gathered(positions, triangles)
    middles = corners.mean(axis=1)
    found = nearest_few(point_tree(middles), points, _CANDIDATES)
    ranks = np.full(found.shape, np.inf)
    _, offsets, normals = _onto(points[:, None], gathered(corners, found[:, :count]))
    ranks[:, :count] = _rank(offsets, normals)
    # Of the others, most are ruled out by the disc around them, which is quicker to measure.
    radii = length(corners - middles[:, None]).max(axis=1)[found]
    spokes = np.asfortranarray(points)[:, None] - gathered(middles, found)
    heights = dot(spokes, gathered(unit(face_vectors(positions, triangles)), found)) ** 2
    least = heights + np.maximum(np.sqrt(np.maximum(dot(spokes, spokes) - heights, 0)) - radii, 0) ** 2
    may_win = least <= (length(offsets).max(axis=1, keepdims=True) * (1 + 2 * _TIE) + _TIE * radii) ** 2
    may_win[:, :count] = False
    rows, columns = np.nonzero(may_win)
    ranks[rows, columns] = _rank(*_onto(gathered(points, rows), gathered(corners, found[rows, columns]))[1:])
    return np.take_along_axis(found, np.argsort(ranks, axis=1, kind="stable")[:, :count], axis=1)


def nearest_few(tree: "KDTree", points: Floats, most: int) -> Ints:
    return np.asarray(tree.query(points, list(range(1, min(most, tree.n) + 1)))[1])


def signed_distance(points: Floats, corners: Floats) -> Floats:
    """From each point (..., 3) to the nearest of its own triangles (..., k, 3, 3). Negative inside."""
    _, offsets, normals = _onto(points[..., None, :], corners)
    best = _rank(offsets, normals).argmin(axis=-1)[..., None]
    return np.take_along_axis(np.copysign(length(offsets), dot(offsets, normals)), best, axis=-1)[..., 0]


def _rank(offsets: Floats, normals: Floats) -> Floats:
    # Triangles that share the nearest edge tie, and only the one that faces the point most squarely knows its side.
    return np.asarray(length(offsets) - _TIE * np.abs(dot(offsets, normals)))


def _onto(points: Floats, corners: Floats) -> tuple[Floats, Floats, Floats]:
    """The shares of each triangle's nearest point, the offset from there to the point, and the normal."""
    sides = np.roll(corners, -1, axis=-2) - corners
    spokes = np.asfortranarray(points)[..., None, :] - corners
    area = cross(sides[..., 0, :], sides[..., 1, :])
    within = np.roll(dot(cross(sides, spokes), area[..., None, :]), -1, axis=-1)
    along = np.clip(dot(spokes, sides) / (dot(sides, sides) + TINY), 0, 1)
    gaps = spokes - along[..., None] * sides
    start = np.asfortranarray(dot(gaps, gaps).argmin(axis=-1)[..., None] == np.arange(3))
    on_edge = start * (1 - along) + np.roll(start * along, 1, axis=-1)
    total = within.sum(axis=-1, keepdims=True)
    is_over = (within >= 0).all(axis=-1, keepdims=True) & (total > TINY**2)
    shares = np.where(is_over, within / np.maximum(total, TINY**2), on_edge)
    return shares, np.einsum("...c,...ck->...k", shares, spokes), unit(area)
