"""Space cut into small cubes, so that work is done once for all the points in each."""

from collections.abc import Callable

import numpy as np

from rig.arrays import Floats, Ints

_AXIS_BITS = 20  # of a cube's number for each axis: kilometres, in cubes of millimetres
_SLOT_BITS = 19  # Half a million cubes of 8 mm contain all that is within 10 cm of a man.
_RUN_BITS = 3  # Eight cubes above one another get neighbouring slots, which memory serves faster.
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # 2^64 over the golden ratio, which spreads numbers evenly over the slots


def cube_numbers(places: Floats) -> Ints:
    """One positive number for each row of whole coordinates (n, 3)."""
    x, y, z = places.T.astype(np.int64) + (1 << _AXIS_BITS - 1)
    return np.asarray(x << 2 * _AXIS_BITS | y << _AXIS_BITS | z)


class CubeTable:
    """Remembers a function's values at the middles of cubes. An answer never depends on what was asked before."""

    def __init__(self, size: float, columns: int) -> None:
        self._size = size
        self._numbers = np.zeros(1 << _SLOT_BITS, np.int64)
        self._values = np.zeros((1 << _SLOT_BITS, columns), np.float32)

    def look_up(self, points: Floats, function: Callable[[Floats], Floats]) -> tuple[Floats, Floats]:
        """The values (n, columns) for each point's cube, and the point's offset (n, 3) from its middle."""
        points = np.asfortranarray(points)
        places = np.rint(points / self._size)
        numbers, middles = cube_numbers(places), places * self._size
        runs = (numbers >> _RUN_BITS).view(np.uint64) * _MIXER >> np.uint64(64 - _SLOT_BITS)
        slots = runs.view(np.int64) ^ numbers & (1 << _RUN_BITS) - 1
        values = self._values.take(slots, axis=0)
        if len(unknown := np.flatnonzero(self._numbers[slots] != numbers)):
            _, first, which = np.unique(numbers[unknown], return_index=True, return_inverse=True)
            asked = unknown[first]
            found = function(middles[asked]).astype(np.float32)
            values[unknown] = found.take(which, axis=0)
            taken, winners = np.unique(slots[asked], return_index=True)
            self._numbers[taken], self._values[taken] = numbers[asked[winners]], found[winners]
        return np.asfortranarray(values), points - middles
