"""Move points from one race's skeleton to another, by the lengths of the limbs and the heights of the trunk.

Both skeletons take the human's stance, in which they differ only by where their joints are. There each bone
shifts its points by as much as the joints on either side of them differ. So girths stay as they were.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rig import Mesh, Skeleton, bone_transforms
from rig.arrays import UP, Floats, apply, unit
from rig.human import HUMAN, SIDES, arm, arm_twists, grip, leg, stance_pose

_WAIST = 0.5  # of the way from hips to shoulders: up to here the trunk need not follow the shoulders' width
_LOWEST_ANKLE = 0.6  # of the other body's: some rigs put the ankle on the floor
_STEP = 1e-3  # metres: the least gap between two landmarks, and the step of a derivative
_HEAD, _NECK = HUMAN.indices(["head", "neck"])


@dataclass(frozen=True, eq=False)
class _Chain:
    """Landmarks in order along a direction. Between two of them a point takes a blend of their shifts."""

    direction: Floats
    starts: Floats  # (landmarks, 3)
    ends: Floats

    def between(self, values: Floats, points: Floats) -> Floats:
        steps = _STEP * np.arange(len(self.starts))
        knots = np.maximum.accumulate(self.starts @ self.direction - steps) + steps
        along = points @ self.direction
        return np.stack([np.interp(along, knots, column) for column in values.T], axis=1)

    def shifts(self, points: Floats) -> Floats:
        return self.between(self.ends - self.starts, points)


@dataclass(frozen=True, eq=False)
class BoneWarp:
    source: Skeleton
    target: Skeleton
    source_ground: float = 0.0  # the height of the soles, in the stance
    target_ground: float = 0.0
    by_grips: bool = False  # put the hands' grips on the target's, rather than their wrists
    head_lift: float = 0.0  # how far above its joint's own shift the head goes

    def points(self, points: Floats, weights: Floats) -> Floats:
        """Where points (n, 3) of the source's rest pose, with a weight table (n, 28), lie in the target's."""
        warped = np.zeros_like(points, dtype=float)
        for bone in np.flatnonzero(weights.any(axis=0)).tolist():
            rows = np.flatnonzero(weights[:, bone])
            into, out = self._into_stance[bone], self._out_of_stance[bone]
            standing = apply(into[:, :3], points[rows]) + into[:, 3]
            shifted = standing + self.shifts(bone, standing)
            warped[rows] += weights[rows, bone, None] * (apply(out[:, :3], shifted) + out[:, 3])
        return warped

    def mesh(self, mesh: Mesh, weights: Floats) -> Mesh:
        """The mesh warped with its normals and its shape keys."""
        warped = self.points(mesh.positions, weights)
        nudged = [self.points(mesh.positions + _STEP * axis, weights) for axis in np.eye(3)]
        linear = (np.stack(nudged, axis=-1) - warped[..., None]) / _STEP
        return mesh.transformed(linear, warped - apply(linear, mesh.positions))

    @cached_property
    def turns(self) -> Floats:
        """How each bone (28, 3, 3) turns on the way."""
        return self.target.rest.axes[: len(HUMAN)] @ self.source.rest.axes[: len(HUMAN)].mT

    def shifts(self, bone: int, points: Floats) -> Floats:
        """How far one bone moves these points (n, 3) from the source's stance to the target's."""
        start, end = self._joints
        name, side = HUMAN.names[bone], HUMAN.names[bone][0]
        if bone == _HEAD:
            return np.broadcast_to(end[bone] - start[bone] + self.head_lift * UP, points.shape)
        if bone == _NECK:
            return (self._trunk_shifts(points) + self.shifts(_HEAD, points)) / 2
        if name in leg(side):
            return self._flanks[side].shifts(points)
        if name in (arm(side)[2], grip(side)):
            return np.broadcast_to(self._arms[side].ends[-1] - self._arms[side].starts[-1], points.shape)
        if name in (*arm(side), *arm_twists(side)):
            return self._arms[side].shifts(points)
        return self._trunk_shifts(points)

    def _trunk_shifts(self, points: Floats) -> Floats:
        """A blend of the two flanks', so that a skirt keeps its place between the knee and the ground."""
        left, right = (self._flanks[side] for side in SIDES)
        left_x, right_x = (flank.between(flank.starts[:, :1], points) for flank in (left, right))
        share = np.clip((points[:, :1] - left_x) / np.maximum(right_x - left_x, _STEP), 0, 1)
        return np.asarray((1 - share) * left.shifts(points) + share * right.shifts(points))

    @cached_property
    def _joints(self) -> tuple[Floats, Floats]:
        return stance_pose(self.source).positions, stance_pose(self.target).positions

    @cached_property
    def _into_stance(self) -> Floats:
        return bone_transforms(self.source.rest, stance_pose(self.source))

    @cached_property
    def _out_of_stance(self) -> Floats:
        return bone_transforms(stance_pose(self.target), self.target.rest)

    @cached_property
    def _flanks(self) -> dict[str, _Chain]:
        """Each side's sole, ankle, knee, hip, waist and shoulder."""
        grounds = np.array([self.source_ground, self.target_ground])
        bones = [HUMAN.indices([leg(s)[2], *leg(s)[2::-1], leg(s)[0], arm(s)[0]]) for s in SIDES]
        marks = np.array([joints[np.array(bones)] for joints in self._joints])  # (body, side, landmark, 3)
        ankles = marks[:, :, 1, 2] - grounds[:, None]
        marks[:, :, 0, 2] = grounds[:, None]
        marks[:, :, 1, 2] = grounds[:, None] + np.maximum(ankles, _LOWEST_ANKLE * ankles[::-1])
        waists = (1 - _WAIST) * marks[:, :, 3] + _WAIST * marks[:, :, 5]
        middles = waists[..., 0].mean(axis=1)
        waists[1, :, 0] = waists[0, :, 0] + middles[1] - middles[0]
        marks[:, :, 4] = waists
        return {side: _Chain(UP, *marks[:, place]) for place, side in enumerate(SIDES)}

    @cached_property
    def _arms(self) -> dict[str, _Chain]:
        chains = {}
        for side in SIDES:
            bones, held = HUMAN.indices(arm(side)), HUMAN.index(grip(side))
            starts, ends = (joints[bones] for joints in self._joints)
            if self.by_grips:
                ends[-1] = starts[-1] + self._joints[1][held] - self._joints[0][held]
            chains[side] = _Chain(unit(starts[-1] - starts[0]), starts, ends)
        return chains
