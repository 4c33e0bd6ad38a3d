"""The clay's distance field on a grid that is fine only where the face, fingers and toes need it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from blobber.sculpt.clay import FAR, Clay, bounds_of
from rig.arrays import Floats, unit

BODY_STEP = 0.007
_BAND = 0.016  # how far beyond its fillet a mass is evaluated
_SHADE_STEP = 0.012  # of the coarse grid on which the shade of nearby masses is worked out
_SHADE_REACHES = (0.015, 0.05)  # for creases, and for armpits
_FLAT_SOLID, _DARKEST = 0.08, 0.8  # Flat skin has this share of solid around it, and gets no shade.
_STEP_GROWTH = 0.2  # how fast the grid coarsens with the distance from a fine region
_TETRAHEDRON = ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))


@dataclass(frozen=True, eq=False)
class Field:
    lines: tuple[Floats, ...]  # the grid's x, y and z
    distances: Floats

    @classmethod
    def of(cls, clay: Clay, coarseness: float) -> Self:
        low, high = bounds_of(mass.shape for mass in clay.masses if mass.part) + np.array([[-0.03], [0.03]])
        low[0], low[2] = 0, -0.012
        lines = tuple(_line(low[axis], high[axis], axis, clay, coarseness) for axis in range(3))
        distances = np.full([len(line) for line in lines], FAR, dtype=np.float32)
        for mass in clay.masses:
            box = mass.shape.bounds + np.array([[-1], [1]]) * (mass.blend + _BAND)
            near = tuple(slice(*np.searchsorted(line, ends)) for line, ends in zip(lines, box.T, strict=True))
            x, y, z = np.ix_(*(line[cells] for line, cells in zip(lines, near, strict=True)))
            distances[near] = mass.melt(distances[near], mass.shape.distance((x, y, z)))
        np.maximum(distances, -lines[2], out=distances)  # The ground flattens the soles.
        return cls(lines, distances)

    def points(self, cells: Floats) -> Floats:
        """Where grid indices (n, 3), whole or not, lie."""
        return np.column_stack([np.interp(c, np.arange(len(x)), x) for c, x in zip(cells.T, self.lines, strict=True)])

    def _cells(self, points: Floats) -> list[Floats]:
        x, y, z = points.T
        return [np.interp(v, line, np.arange(len(line))) for v, line in zip((abs(x), y, z), self.lines, strict=True)]

    def _at_cells(self, cells: list[Floats]) -> Floats:
        return np.asarray(ndimage.map_coordinates(self.distances, cells, order=1, mode="nearest"))

    def at(self, points: Floats) -> Floats:
        return self._at_cells(self._cells(points))

    def probe(self, points: Floats, reach: float) -> tuple[Floats, Floats]:
        """The outward normal at each point, and the mean distance around it, which is low in a furrow."""
        cells = {sign: self._cells(points + sign * reach) for sign in (-1, 1)}
        corners = ([cells[sign][axis] for axis, sign in enumerate(corner)] for corner in _TETRAHEDRON)
        around = np.column_stack([self._at_cells(corner) for corner in corners])
        return unit(around @ np.array(_TETRAHEDRON, np.float32)), around.mean(axis=1)

    def openness(self, points: Floats, normals: Floats) -> Floats:
        """How much of the sky a point of the skin sees, from 0 to 1."""
        start = np.array([line[0] for line in self.lines])
        seen = np.ones(len(points), dtype=np.float32)
        for reach, crowding in self._crowding:
            outside = points + reach * normals
            outside[:, 0] = np.abs(outside[:, 0])
            solid = ndimage.map_coordinates(crowding, ((outside - start) / _SHADE_STEP).T, order=1, mode="nearest")
            seen *= 1 - np.clip(1.5 * (solid - _FLAT_SOLID), 0, _DARKEST)
        return seen

    @cached_property
    def _crowding(self) -> list[tuple[float, Floats]]:
        """The share of solid around each point of an even grid, near and far."""
        even = np.meshgrid(*(np.arange(line[0], line[-1], _SHADE_STEP) for line in self.lines), indexing="ij")
        distances = self.at(np.stack(even, axis=-1).reshape(-1, 3)).reshape(even[0].shape)
        solid = np.clip(0.5 - distances / _SHADE_STEP, 0, 1)
        return [
            (r, ndimage.gaussian_filter(solid, r / _SHADE_STEP, mode="mirror", truncate=2.5)) for r in _SHADE_REACHES
        ]


def _line(low: float, high: float, axis: int, clay: Clay, coarseness: float) -> Floats:
    ticks = np.arange(low, high, 0.001)
    steps = np.full(len(ticks), BODY_STEP)
    for box, step in clay.fine:
        outside = np.maximum(np.maximum(box[0, axis] - ticks, ticks - box[1, axis]), 0)
        steps = np.minimum(steps, step + _STEP_GROWTH * outside)
    cells = np.cumsum(0.001 / (steps * coarseness))
    return np.asarray(np.interp(np.arange(cells[0], cells[-1]), cells, ticks), dtype=np.float32)
