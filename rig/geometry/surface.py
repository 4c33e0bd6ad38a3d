"""Geometry of triangle surfaces, on plain arrays."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rig.arrays import UP, Bools, Floats, Ints, cross, length, unit
from rig.mesh import Mesh

WELD_DISTANCE = 1e-6
"""Vertices on one cell of a grid this fine are one point that a UV or normal seam split."""
ROUNDED_WELD = 1e-5  # for points that were stored in single precision, or moved, since they were split
GARMENT_WELD = 2e-5  # A garment's parts and LODs are separate objects, which must move as one where they meet.
SHELL_WELD = 1e-4  # A crack this fine does not open a shell.
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio: odd, and with no pattern in its bits


def face_vectors(positions: Floats, triangles: Ints) -> Floats:
    """Each triangle's outward normal, as long as its area: (..., triangles, 3)."""
    a, b, c = (positions.take(triangles[:, corner], axis=-2) for corner in range(3))
    return cross(b - a, c - a) / 2


def sum_by(groups: Ints, values: Floats, count: int) -> Floats:
    """The sums (count, k) of the rows of `values` (n, k) that share a group number."""
    return np.stack([np.bincount(groups, column, minlength=count) for column in values.T], axis=1)


def vertex_areas(positions: Floats, triangles: Ints) -> Floats:
    """Each vertex's third of the triangles around it."""
    thirds = np.repeat(length(face_vectors(positions, triangles)) / 3, 3)
    return sum_by(triangles.ravel(), thirds[:, None], len(positions))[:, 0]


def vertex_normals(positions: Floats, triangles: Ints) -> Floats:
    """Unit normals, weighted by area. Weld the triangles first to smooth across seams."""
    sums = sum_by(triangles.ravel(), np.repeat(face_vectors(positions, triangles).T, 3, axis=1).T, len(positions))
    normals = unit(sums)
    normals[length(sums) == 0] = UP
    return normals


def reshaped(mesh: Mesh, positions: Floats) -> Mesh:
    """The artist's normals turn as the surface does."""
    turns = vertex_normals(positions, mesh.triangles) - vertex_normals(mesh.positions, mesh.triangles)
    return replace(mesh, positions=positions, normals=unit(mesh.normals + turns))


def unique_rows(rows: NDArray[Any]) -> tuple[Ints, Ints]:
    """The index of each distinct row's first copy, in order of appearance, and each row's place in that list."""
    if not len(rows):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    marks = _marks(rows)
    order = marks.argsort()
    ordered = marks[order]
    starts = np.flatnonzero(np.append(True, ordered[1:] != ordered[:-1]))
    first_copy = np.empty(len(rows), dtype=np.intp)
    first_copy[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(rows)))
    is_first = first_copy == np.arange(len(rows))
    return np.flatnonzero(is_first), (np.cumsum(is_first) - 1)[first_copy]


def _marks(rows: NDArray[Any]) -> NDArray[np.uint64]:
    """A 64-bit hash of each row, since one sort is much quicker than one for each column."""
    marks = np.zeros(len(rows), np.uint64)
    for column in rows.T:
        marks ^= (column.astype(float) + 0.0).view(np.uint64) if rows.dtype.kind == "f" else column.astype(np.uint64)
        for _ in range(2):
            marks ^= marks >> np.uint64(32)
            marks *= _MIXER
    return marks


def weld(positions: Floats, distance: float = WELD_DISTANCE) -> tuple[Ints, Ints]:
    """One vertex for each point in space, and each vertex's point."""
    return unique_rows(np.rint(positions / distance).astype(np.int64))


def islands(triangles: Ints, vertex_count: int) -> Ints:
    """For each vertex, the lowest vertex that triangles connect it to."""
    labels = np.arange(vertex_count)
    a, b, c = (np.ascontiguousarray(corner) for corner in triangles.reshape(-1, 3).T)
    while (apart := np.flatnonzero((a != b) | (a != c))).size:
        a, b, c = a[apart], b[apart], c[apart]
        lowest = np.minimum(np.minimum(a, b), c)
        for corner in (a, b, c):
            np.minimum.at(labels, corner, lowest)
        while (labels != (jumped := labels[labels])).any():
            labels = jumped
        a, b, c = labels[a], labels[b], labels[c]
    return labels


def scatter(positions: Floats, triangles: Ints, count: int, seed: int = 0) -> tuple[Ints, Floats]:
    """Points spread evenly by area: the corners (count, 3) of each one's triangle, and its share of each corner."""
    random = np.random.default_rng(seed)
    reach = np.cumsum(length(face_vectors(positions, triangles)))
    chosen = np.searchsorted(reach, (np.arange(count) + random.random(count)) / count * reach[-1])
    return triangles[chosen], random.dirichlet(np.ones(3), count)


def interpolate(values: Floats, corners: Ints, shares: Floats) -> Floats:
    """Vertex values (vertices, k) at points given as `scatter` gives them."""
    return np.asarray(np.einsum("nc,nck->nk", shares, values.take(corners, axis=0)))


def edges_of(triangles: Ints) -> Ints:
    """Each triangle's three edges (n, 2), as it winds them."""
    return triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)


def open_edges(triangles: Ints) -> Ints:
    """The edges (n, 2) that only one triangle has, as it winds them. Weld the seams first."""
    edges = edges_of(triangles).astype(np.int64)
    keys = np.minimum(*edges.T) << 32 | np.maximum(*edges.T)
    _, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return np.asarray(edges[counts[which] == 1])


def has_three_corners(triangles: Ints) -> Bools:
    return np.asarray((triangles != np.roll(triangles, 1, axis=1)).all(axis=1))
