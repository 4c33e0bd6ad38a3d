"""What lies inside a skin that may have holes, overlapping shells and loose sheets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from rig.arrays import TINY, Bools, Floats, Ints, expand_ranges, gathered, length
from rig.geometry.surface import SHELL_WELD, face_vectors, islands, open_edges, weld

_VOTES = 5  # of the six rays along the axes: a hole spoils one, and a skirt of cloth stops only four
_OPEN = 12  # a shell's rim, squared, over its area. A flat disc has 12.6, and a shirt about 7.
_STEP = 0.002  # metres off the surface, at which its sides are tried
_LEAST_BOUNDED = 0.2  # of a surface: with less, it is a sheet and no body
_OFF_EDGES = np.array([1.3e-7, 2.9e-7, 4.3e-7])  # so that no ray meets an edge exactly
_COLUMNS_ACROSS = 1.5  # times the root of the number of triangles: more take longer to fill than they save
_RAYS_AT_ONCE = 1500  # so that their work stays in the processor's cache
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

    def __init__(self, positions: Floats, triangles: Ints) -> None:
        self._corners = gathered(positions, triangles).T  # (coordinate, corner, triangle)
        low, high = self._corners[1:].min(axis=1), self._corners[1:].max(axis=1)
        self._side = int(_COLUMNS_ACROSS * np.sqrt(len(triangles))) + 1
        self._origin = low.min(axis=1, keepdims=True)
        self._cell = (high.max(axis=1, keepdims=True) - self._origin) / self._side + TINY
        first = self._cells(low)
        sizes = self._cells(high) - first + 1
        of_row, rows = expand_ranges(first[0], sizes[0])
        which, cells = expand_ranges(rows * self._side + first[1, of_row], sizes[1, of_row])
        self._triangles = np.sort(cells << 32 | of_row[which]) & 0xFFFFFFFF
        self._counts = np.bincount(cells, minlength=self._side**2)
        self._starts = np.cumsum(self._counts) - self._counts

    def _cells(self, across: Floats) -> Ints:
        return np.asarray(np.clip((across - self._origin) / self._cell, 0, self._side - 1), dtype=np.int64)

    def votes(self, points: Floats) -> Bools:
        """Whether the ray forward and the ray back (2, points) leave the skin more often than they enter it."""
        columns = np.ascontiguousarray(points.T)
        starts = range(0, max(len(points), 1), _RAYS_AT_ONCE)
        return np.hstack([self._votes(*columns[:, start : start + _RAYS_AT_ONCE]) for start in starts])

    def _votes(self, x: Floats, y: Floats, z: Floats) -> Bools:
        row, column = self._cells(np.array([y, z]))
        cells = row * self._side + column
        which, places = expand_ranges(self._starts[cells], self._counts[cells])
        triangles = self._triangles[places]
        ys, zs = self._corners[1:].take(triangles, axis=2)
        ys -= y[which]
        zs -= z[which]
        a, b, c = (ys[i] * zs[j] - zs[i] * ys[j] for i, j in ((1, 2), (2, 0), (0, 1)))
        hit = np.flatnonzero((a * b > 0) & (a * c > 0))
        which, areas = which[hit], np.array([a[hit], b[hit], c[hit]])
        facing = np.sign(areas[0])
        ahead = (areas * (self._corners[0].take(triangles[hit], axis=1) - x[which])).sum(axis=0) * facing > 0
        return np.array([np.bincount(which, way, len(x)) > 0 for way in (facing * ahead, -facing * ~ahead)])


def enclosed(points: Floats, positions: Floats, triangles: Ints) -> Ints:
    """The points inside a surface by the one ray along +X. For a few points, and a surface that is asked once."""
    low, high = points.min(axis=0, initial=np.inf), points.max(axis=0, initial=-np.inf)
    _, y, z = positions.T
    # A bit for each side of the points that a vertex is past. No ray meets a triangle whose corners share one.
    sides = (y < low[1]) + 2 * (y > high[1]) + 4 * (z < low[2]) + 8 * (z > high[2])
    a, b, c = sides.take(triangles.T)
    near = triangles[a & b & c == 0]
    return np.flatnonzero(_Rays(positions, near).votes(points)[0] if len(near) else [])


@dataclass(frozen=True, eq=False)
class Volume:
    positions: Floats
    triangles: Ints

    @cached_property
    def _rays(self) -> list[_Rays]:
        return [_Rays(np.roll(self.positions, -axis, axis=1), self.triangles) for axis in range(3)]

    def holds(self, points: Floats) -> Bools:
        misses = np.zeros(len(points), dtype=np.intp)
        for axis in (1, 0, 2):  # the shortest way through a body first
            rows = np.flatnonzero(misses <= 6 - _VOTES)
            if len(rows):
                starts = (gathered(points, rows) + _OFF_EDGES).T[np.arange(axis, axis + 3) % 3].T
                misses[rows] += 2 - self._rays[axis].votes(starts).sum(axis=0)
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
