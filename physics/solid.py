"""The volume that a skin encloses, roughly. It needs no closed mesh, and parts may overlap."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rig.arrays import Bools, Floats, Ints

_CELL = 0.02  # of the body's height
_MOST_CELLS_ACROSS = 120
_MARGIN = 2  # cells


@dataclass(frozen=True, eq=False)
class Solid:
    cells: Bools  # (x, y, z)
    corner: Floats  # (3,)
    cell: float

    @classmethod
    def of(cls, points: Floats) -> Self:
        """A cell is inside when skin lies in five of the six directions from it: a hem or a neck may be open."""
        extent = np.ptp(points, axis=0)
        cell = max(_CELL, float(extent.max()) / _MOST_CELLS_ACROSS)
        corner = points.min(axis=0) - _MARGIN * cell
        skin = np.zeros((extent / cell).astype(int) + 2 * _MARGIN + 1, dtype=bool)
        skin[tuple(((points - corner) / cell).astype(int).T)] = True
        walls = np.zeros(skin.shape, dtype=np.uint8)
        for axis in range(3):
            walls += np.logical_or.accumulate(skin, axis)
            walls += np.flip(np.logical_or.accumulate(np.flip(skin, axis), axis), axis)
        return cls(walls >= 5, corner, cell)

    def grown(self, steps: int) -> "Solid":
        """Thicker by so many cells all round, or thinner for a negative number."""
        cells = self.cells ^ (steps < 0)
        for axis in list(range(3)) * abs(steps):
            line = np.moveaxis(cells, axis, 0)
            before = line.copy()
            line[1:] |= before[:-1]
            line[:-1] |= before[1:]
        return Solid(cells ^ (steps < 0), self.corner, self.cell)

    def holds(self, points: Floats) -> Bools:
        return np.asarray(self.cells.take(cell_numbers(points, self.corner, self.cell, self.cells.shape)))


def cell_numbers(points: Floats, corner: Floats, cell: float, shape: tuple[int, ...]) -> Ints:
    """Each point's place in a flattened grid. A point outside the grid gets the nearest cell."""
    return np.asarray(np.ravel_multi_index(tuple(((points - corner) / cell).astype(np.intp).T), shape, mode="clip"))
