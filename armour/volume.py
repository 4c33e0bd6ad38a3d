"""What lies inside a skin that may have holes, overlapping shells and loose sheets."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig.arrays import TINY, Bools, Floats, Ints

_VOTES = 5  # of the six rays along the axes: a hole spoils one, and a skirt of cloth stops only four
_OFF_EDGES = np.array([1.3e-7, 2.9e-7, 4.3e-7])  # so that no ray meets an edge exactly


def _spans(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For ranges of whole numbers: which range each member is of, and the member."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]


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
        triangles, places = _spans(np.zeros(len(sizes), dtype=np.intp), sizes.prod(axis=1))
        rows, columns = np.divmod(places, sizes[triangles, 1])
        cells = (first @ [self._side, 1])[triangles] + rows * self._side + columns
        self._triangles = triangles[np.argsort(cells)]
        self._counts = np.bincount(cells, minlength=self._side**2)
        self._starts = np.cumsum(self._counts) - self._counts

    def _cells(self, across: Floats) -> Ints:
        return np.asarray(np.clip((across - self._origin) / self._cell, 0, self._side - 1), dtype=np.intp)

    def votes(self, points: Floats) -> Ints:
        """How many of the two rays from each point leave the skin more often than they enter it."""
        cells = self._cells(points[:, 1:]) @ [self._side, 1]
        which, places = _spans(self._starts[cells], self._counts[cells])
        triangles = self._triangles[places]
        y, z = (self._corners[axis].take(triangles, axis=1) - points[which, axis] for axis in (1, 2))
        areas = y[[1, 2, 0]] * z[[2, 0, 1]] - z[[1, 2, 0]] * y[[2, 0, 1]]
        hit = np.flatnonzero((areas > 0).all(axis=0) | (areas < 0).all(axis=0))
        which, areas = which[hit], areas[:, hit]
        facing = np.sign(areas[0])
        ahead = (areas * (self._corners[0][:, triangles[hit]] - points[which, 0])).sum(axis=0) * facing > 0
        forward, backward = (np.bincount(which, way, len(points)) > 0 for way in (facing * ahead, -facing * ~ahead))
        return forward.astype(np.intp) + backward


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
            misses[rows] += 2 - self._rays[axis].votes(np.roll(points[rows] + _OFF_EDGES, -axis, axis=1))
        return misses <= 6 - _VOTES

    def bounded_at(self, points: Floats, normals: Floats, step: float = 0.002) -> Bools:
        """Which points of the surface have the inside behind them and the outside before them.

        Teeth, a neck's stub and loose cloth do not. On a surface that encloses next to nothing, all count.
        """
        outer = self.holds(points - step * normals) & ~self.holds(points + step * normals)
        return outer if outer.mean() > 0.2 else np.ones(len(points), dtype=bool)
