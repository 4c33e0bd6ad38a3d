"""A body's skin as points spread evenly by area, and distances to it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from racekit_common import RacekitError
from rig import Body
from rig.arrays import Floats, Ints, length
from rig.geometry import Voxels, cell_numbers, face_vectors, interpolate, scatter

DEPTH_CELLS = 3

_POINTS = 36_000
_MOST_CELLS = 300_000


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
    """A grid that holds, in each cell, the nearest of some points. It answers many times faster than a tree."""

    nearest: Ints  # (x, y, z), indices into the points
    corner: Floats  # (3,)
    cell: float

    @classmethod
    def of(cls, points: Floats, margin: float = 0.05) -> Self:
        from scipy.ndimage import distance_transform_edt  # slow to load, and only a fit needs it

        corner = points.min(axis=0) - margin
        extent = points.max(axis=0) + margin - corner
        cell = float(np.cbrt(extent.prod() / _MOST_CELLS))
        owners = np.full((extent / cell).astype(int) + 1, -1, dtype=np.int32)
        owners[tuple(((points - corner) / cell).astype(int).T)] = np.arange(len(points))
        nearest = distance_transform_edt(owners < 0, return_distances=False, return_indices=True)
        return cls(owners[tuple(nearest)], corner, cell)

    def near(self, queries: Floats) -> Ints:
        """The point nearest to each query (n, 3). The choice errs by up to a cell, mostly sideways."""
        return np.asarray(self.nearest.take(cell_numbers(queries, self.corner, self.cell, self.nearest.shape)))
