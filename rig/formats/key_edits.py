"""Change the shape keys of a model file, and leave all else in it as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

from rig.arrays import Floats, Ints

MARK = "racekit_shape_keys"
"""An edited file keeps its maker's name, and holds this word until another program saves it."""


@dataclass(frozen=True, eq=False)
class NewKey:
    name: str
    points: Ints  # those that move, in rising order, numbered as `Shape.points` numbers them
    offsets: Floats  # (points, 3), in the space of the shape's meshes


KeyList = Sequence[int | NewKey]
"""A geometry's keys in their new order. A number stands for one that it has; any that is not listed is left out."""
