"""Two-bone inverse kinematics on any leading axes, such as the frames of a clip."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rig.arrays import TINY, Bools, Floats, apply, compose, cross, dot, length, reject
from rig.rotations import about, between, to_matrix

_REACHED = 1e-6  # metres


class Solution(NamedTuple):
    """Turns (..., 3, 3) in the chain's space. Each multiplies a bone's present axes from the left."""

    upper: Floats
    lower: Floats
    reached: Bools  # False where the goal is too far or too near, and the chain only points at it


@dataclass(frozen=True, eq=False)
class Chain:
    """A limb as it is posed now. All three vectors (..., 3) are in one space.

    The middle joint only ever turns about the hinge. A hinge that turns with the upper bone stays
    defined when the limb is straight, which the plane of the two bones does not, so a knee can't flip.
    """

    upper: Floats  # from the root to the middle joint
    lower: Floats  # from the middle joint to the end
    hinge: Floats  # unit; turning the lower bone about it by the right-hand rule bends the limb

    @cached_property
    def bend(self) -> Floats:
        """In radians from straight. It is negative where the joint is bent the wrong way."""
        upper, lower = reject(self.upper, self.hinge), reject(self.lower, self.hinge)
        return np.asarray(np.arctan2(dot(self.hinge, cross(upper, lower)), dot(upper, lower)))

    @cached_property
    def _cosine_law(self) -> tuple[Floats, Floats]:
        """The squared distance from root to end is the first, plus the second times the bend's cosine."""
        along = dot(self.upper, self.hinge) * dot(self.lower, self.hinge)
        across = length(reject(self.upper, self.hinge)) * length(reject(self.lower, self.hinge))
        return dot(self.upper, self.upper) + dot(self.lower, self.lower) + 2 * along, 2 * across

    def reach(self, bend: Floats) -> Floats:
        """The distance from the root to the end at this bend."""
        fixed, swung = self._cosine_law
        return np.asarray(np.sqrt(np.maximum(fixed + swung * np.cos(bend), 0)))

    def bend_to_reach(self, distance: Floats) -> Floats:
        """The bend, from 0 to pi, that comes nearest to this distance."""
        fixed, swung = self._cosine_law
        return np.asarray(np.arccos(np.clip((distance**2 - fixed) / np.maximum(swung, TINY), -1, 1)))

    def solve(self, goal: Floats, bend: Floats | None = None) -> Solution:
        """Bend the limb, then swing it the shortest way onto a goal that is measured from its root."""
        bend = self.bend_to_reach(length(goal)) if bend is None else bend
        fold = to_matrix(about(self.hinge, bend - self.bend))
        end = self.upper + apply(fold, self.lower)
        swing = to_matrix(between(end, goal))
        return Solution(swing, compose(swing, fold), np.abs(length(end) - length(goal)) < _REACHED)
