"""A body's skin as points spread evenly by area, and distances to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from racekit_common import RacekitError
from rig import Body
from rig.arrays import Bools, Floats, Ints, dot, length
from rig.geometry import Voxels, cell_numbers, face_vectors, interpolate, scatter

DEPTH_CELLS = 3

_POINTS = 36_000
_INDEX_BITS = 16  # A grid cell packs a squared distance and a point's index into one integer.
_FAR = 1 << 30
_SHIFTS = (1, 2, 3, 4, 5, 6, 7, 9, 12, 16, 22, 30)  # cells; exact near the skin, and coarse where it matters little
_MOST_CELLS = 300_000
_QUERIES_AT_ONCE = 8


@dataclass(frozen=True, eq=False)
class SkinSamples:
    """Points are in units of the body's height, about the middle of the body, so that one tolerance suits any size."""

    points: Floats  # (n, 3), single precision
    corners: Ints  # (n, 3), the vertices of each point's triangle
    shares: Floats  # (n, 3), of each corner
    centre: Floats  # (3,), in the model's space
    height: float
    area: float

    @classmethod
    def pair(cls, body: Body) -> tuple[Self, Self]:
        """Two separate sets of points: one to fit to, and one to measure on, since the first would flatter the fit."""
        area = float(length(face_vectors(body.positions, body.triangles)).sum())
        if not area > 0:
            raise RacekitError("The body has no surface.", "Export the model with its meshes, as triangles or quads.")
        used = body.positions[np.bincount(body.triangles.ravel(), minlength=len(body.positions)) > 0]
        low, high = used.min(axis=0), used.max(axis=0)
        centre, height = (low + high) / 2, float(max(high[2] - low[2], 0.05 * (high - low).max()))
        corners, shares = scatter(body.positions, body.triangles, 2 * _POINTS)
        points = ((interpolate(body.positions, corners, shares) - centre) / height).astype(np.float32)
        first, second = (cls(points[k::2].copy(), corners[k::2], shares[k::2], centre, height, area) for k in (0, 1))
        return first, second

    def weights(self, table: Floats, chosen: Ints | slice = slice(None)) -> Floats:
        """A table of the body's vertices (vertices, k), at the chosen points."""
        return interpolate(table, self.corners[chosen], self.shares[chosen])

    @cached_property
    def field(self) -> "DistanceField":
        return DistanceField.of(self.points)

    @cached_property
    def depths(self) -> Voxels:
        """What lies well under the skin. Ears, tails and a man's arms are too thin to have any."""
        return Voxels.of(self.points).grown(-DEPTH_CELLS)


@dataclass(frozen=True, eq=False)
class DistanceField:
    """A grid that holds, in each cell, the nearest of up to 65,536 points. It answers many times faster than a tree."""

    points: Floats  # (n, 3)
    nearest: Ints  # (x, y, z), indices into the points
    corner: Floats  # (3,)
    cell: float

    @classmethod
    def of(cls, points: Floats, margin: float = 0.05) -> Self:
        corner = points.min(axis=0) - margin
        extent = points.max(axis=0) + margin - corner
        cell = float(np.cbrt(extent.prod() / _MOST_CELLS))
        keys = np.full((extent / cell).astype(int) + 1, _FAR, dtype=np.int32)
        keys[tuple(((points - corner) / cell).astype(int).T)] = np.arange(len(points))
        # Squared distance is a sum over the axes, so the nearest point is found one axis at a time.
        for _ in range(3):
            before = np.ascontiguousarray(np.moveaxis(keys, 0, -1))
            keys = before.copy()
            for shift in _SHIFTS:
                further = before + (shift**2 << _INDEX_BITS)
                np.minimum(keys[shift:], further[:-shift], out=keys[shift:])
                np.minimum(keys[:-shift], further[shift:], out=keys[:-shift])
        return cls(points, keys & ((1 << _INDEX_BITS) - 1), corner, cell)

    def near(self, queries: Floats) -> Ints:
        """The point nearest to each query (n, 3). The choice errs by up to a cell, mostly sideways."""
        return np.asarray(self.nearest.take(cell_numbers(queries, self.corner, self.cell, self.nearest.shape)))

    def within(self, queries: Floats, limit: float) -> Bools:
        """Which queries have a point within the limit. Those that the grid leaves in doubt try every point."""
        distances = length(queries - self.points[self.near(queries)])
        doubtful = np.flatnonzero((distances > limit) & (distances < limit + self.cell / 2))
        columns = np.vstack([-2 * self.points.T, dot(self.points, self.points)])
        for start in range(0, len(doubtful), _QUERIES_AT_ONCE):
            rows = doubtful[start : start + _QUERIES_AT_ONCE]
            some = np.column_stack([queries[rows], np.ones(len(rows))]).astype(columns.dtype)
            distances[rows] = np.sqrt(np.abs((some @ columns).min(axis=1) + dot(queries[rows], queries[rows])))
        return distances <= limit
