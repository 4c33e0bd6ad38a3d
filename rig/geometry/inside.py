"""What lies inside a skin that may have holes, overlapping shells and loose sheets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rig.arrays import TINY, Bools, Floats, Ints, expand_ranges, length
from rig.geometry.surface import SHELL_WELD, face_vectors, islands, open_edges, weld

_VOTES = 5  # of the six rays along the axes: a hole spoils one, and a skirt of cloth stops only four
_OPEN = 12  # a shell's rim, squared, over its area. A flat disc has 12.6, and a shirt about 7.
_STEP = 0.002  # metres off the surface, at which its sides are tried
_LEAST_BOUNDED = 0.2  # of a surface: with less, it is a sheet and no body
_OFF_EDGES = np.array([1.3e-7, 2.9e-7, 4.3e-7])  # so that no ray meets an edge exactly
_CELL = 0.02  # of the body's height
_MOST_CELLS_ACROSS = 120
_MARGIN = 2  # cells


def solid_faces(positions: Floats, triangles: Ints) -> Bools:
    """Which triangles are of shells that can hold flesh. A loincloth, a cape or a card of hair is too open to."""
    first, point_of = weld(positions, SHELL_WELD)
    points, welded = positions[first], point_of[triangles]
    shells, rim = islands(welded, len(points)), open_edges(welded)
    rims = np.bincount(shells[rim[:, 0]], length(points[rim[:, 0]] - points[rim[:, 1]]), len(points))
    areas = length(face_vectors(points, welded))
    closed = (rims**2 <= _OPEN * np.bincount(shells[welded[:, 0]], areas, len(points)))[shells[welded[:, 0]]]
    return np.asarray(closed | (areas[closed].sum() < areas.sum() / 2))


class _Rays:
    """Triangles sorted into a grid of columns along the first coordinate."""

    def __init__(self, corners: Floats) -> None:
        self._corners = np.ascontiguousarray(corners.T)  # (coordinate, corner, triangle)
        low, high = self._corners[1:].min(axis=1).T, self._corners[1:].max(axis=1).T
        self._side = int(1.5 * np.sqrt(len(corners))) + 1
        self._origin = low.min(axis=0)
        self._cell = (high.max(axis=0) - self._origin) / self._side + TINY
        first = self._cells(low)
        sizes = self._cells(high) - first + 1
        triangles, places = expand_ranges(np.zeros(len(sizes), dtype=np.intp), sizes.prod(axis=1))
        rows, columns = np.divmod(places, sizes[triangles, 1])
        cells = (first @ [self._side, 1])[triangles] + rows * self._side + columns
        self._triangles = triangles[np.argsort(cells)]
        self._counts = np.bincount(cells, minlength=self._side**2)
        self._starts = np.cumsum(self._counts) - self._counts

    def _cells(self, across: Floats) -> Ints:
        return np.asarray(np.clip((across - self._origin) / self._cell, 0, self._side - 1), dtype=np.intp)

    def votes(self, points: Floats) -> Bools:
        """Whether the ray forward and the ray back (2, points) leave the skin more often than they enter it."""
        cells = np.ravel_multi_index(tuple(self._cells(points[:, 1:]).T), (self._side, self._side))
        which, places = expand_ranges(self._starts[cells], self._counts[cells])
        triangles = self._triangles[places]
        y, z = (self._corners[axis].take(triangles, axis=1) - points[which, axis] for axis in (1, 2))
        areas = y[[1, 2, 0]] * z[[2, 0, 1]] - z[[1, 2, 0]] * y[[2, 0, 1]]
        hit = np.flatnonzero((areas > 0).all(axis=0) | (areas < 0).all(axis=0))
        which, areas = which[hit], areas[:, hit]
        facing = np.sign(areas[0])
        ahead = (areas * (self._corners[0][:, triangles[hit]] - points[which, 0])).sum(axis=0) * facing > 0
        return np.array([np.bincount(which, way, len(points)) > 0 for way in (facing * ahead, -facing * ~ahead)])


def enclosed(points: Floats, positions: Floats, triangles: Ints) -> Ints:
    """The points inside a surface by the one ray along +X. For a few points, and a surface that is asked once."""
    corners, low, high = positions[triangles], points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
    near = corners[((corners <= high).any(axis=1) & (corners >= low).any(axis=1))[:, 1:].all(axis=1)]
    return np.flatnonzero(_Rays(near).votes(points)[0] if len(near) else [])


@dataclass(frozen=True, eq=False)
class Volume:
    positions: Floats
    triangles: Ints

    @cached_property
    def _rays(self) -> list[_Rays]:
        corners = self.positions[self.triangles]
        return [_Rays(np.roll(corners, -axis, axis=-1)) for axis in range(3)]

    def holds(self, points: Floats) -> Bools:
        misses = np.zeros(len(points), dtype=np.intp)
        for axis in (1, 0, 2):  # the shortest way through a body first
            rows = np.flatnonzero(misses <= 6 - _VOTES)
            misses[rows] += 2 - self._rays[axis].votes(np.roll(points[rows] + _OFF_EDGES, -axis, axis=1)).sum(axis=0)
        return misses <= 6 - _VOTES

    def bounded_at(self, points: Floats, normals: Floats, flesh: float = _STEP) -> Bools:
        """Which points of the surface have this much of the inside behind them, and the outside before them.

        Teeth, a neck's stub and loose cloth do not. On a surface that encloses next to nothing, all count.
        """
        outer = self.holds(points - flesh * normals)
        outer[outer] = ~self.holds((points + _STEP * normals)[outer])
        return outer if outer.mean() > _LEAST_BOUNDED else np.ones(len(points), dtype=bool)


@dataclass(frozen=True, eq=False)
class Voxels:
    """The inside of a cloud of points on a skin, roughly. Unlike a `Volume`, it can be grown and shrunk."""

    cells: Bools  # (x, y, z)
    corner: Floats  # (3,)
    cell: float

    @classmethod
    def of(cls, points: Floats) -> Self:
        extent = np.ptp(points, axis=0)
        cell = max(_CELL, float(extent.max()) / _MOST_CELLS_ACROSS)
        corner = points.min(axis=0) - _MARGIN * cell
        skin = np.zeros((extent / cell).astype(int) + 2 * _MARGIN + 1, dtype=bool)
        skin[tuple(((points - corner) / cell).astype(int).T)] = True
        walls = np.zeros(skin.shape, dtype=np.uint8)
        for axis in range(3):
            walls += np.logical_or.accumulate(skin, axis)
            walls += np.flip(np.logical_or.accumulate(np.flip(skin, axis), axis), axis)
        return cls(walls >= _VOTES, corner, cell)

    def grown(self, steps: int) -> "Voxels":
        """Thicker by so many cells all round, or thinner for a negative number."""
        from scipy import ndimage

        spread = ndimage.maximum_filter if steps > 0 else ndimage.minimum_filter
        return Voxels(spread(self.cells, 2 * abs(steps) + 1), self.corner, self.cell)

    def holds(self, points: Floats) -> Bools:
        return np.asarray(self.cells.take(cell_numbers(points, self.corner, self.cell, self.cells.shape)))


def cell_numbers(points: Floats, corner: Floats, cell: float, shape: tuple[int, ...]) -> Ints:
    """Each point's place in a flattened grid. A point outside the grid gets the nearest cell."""
    return np.asarray(np.ravel_multi_index(tuple(((points - corner) / cell).astype(np.intp).T), shape, mode="clip"))
