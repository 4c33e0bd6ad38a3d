"""The last guard against a snap: no joint that IK has moved turns much faster than it did before."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from retarget.plan import Plan
from retarget.spans import Spans
from rig.arrays import Floats
from rig.rotations import degrees_between, slerp, to_matrix, to_quaternion
from rig.skeleton import Pose

_EXTRA_DEGREES = 13.0  # in a frame
_SLACK_DEGREES = 0.5
_ROUNDS = 60


@dataclass(frozen=True, eq=False)
class Pace:
    """How far some joints may turn from each frame to the next."""

    plan: Plan
    spans: Spans
    limits: dict[int, Floats]  # by bone: degrees (frames - 1,)

    @classmethod
    def of(cls, plan: Plan, pose: Pose, spans: Spans, roles: Sequence[str]) -> Self:
        """From the pose before IK."""
        bones = [plan.target.roles[role] for role in roles if role in plan.target.roles]
        limits = {bone: degrees_a_frame(_joint(plan, pose, bone)) + _EXTRA_DEGREES for bone in bones}
        for limit in limits.values():
            limit[spans.firsts[1:] - 1] = np.inf
        return cls(plan, spans, limits)

    def enforce(self, pose: Pose) -> None:
        """Change the pose: a turn that is too quick is spread over the frames around it."""
        for bone, limit in self.limits.items():
            joint = _joint(self.plan, pose, bone)
            if (degrees_a_frame(joint) > limit + _SLACK_DEGREES).any():
                calm = to_matrix(self._spread(to_quaternion(joint), limit))
                turn = pose.axes[:, bone] @ joint.mT @ calm @ pose.axes[:, bone].mT
                bones, pivot = self.plan.hierarchy.carried_by(bone), pose.positions[:, [bone]]
                pose.axes[:, bones] = turn[:, None] @ pose.axes[:, bones]
                pose.positions[:, bones] = pivot + (pose.positions[:, bones] - pivot) @ turn.mT

    def _spread(self, keys: Floats, limit: Floats) -> Floats:
        is_free = np.ones(len(keys))
        is_free[self.spans.firsts[self.spans.loops]] = is_free[self.spans.lasts[self.spans.loops]] = 0
        for _ in range(_ROUNDS):
            steps = degrees_between(keys[:-1], keys[1:])
            quick = np.flatnonzero(steps > limit + _SLACK_DEGREES / 2)
            if not len(quick):
                break
            share = (1 - limit[quick] / steps[quick]) / 2
            keys[quick] = slerp(keys[quick], keys[quick + 1], share * is_free[quick])
            keys[quick + 1] = slerp(keys[quick + 1], keys[quick], share * is_free[quick + 1])
        return keys


def _joint(plan: Plan, pose: Pose, bone: int) -> Floats:
    return np.asarray(pose.axes[:, plan.hierarchy.carriers.get(bone, bone)].mT @ pose.axes[:, bone])


def degrees_a_frame(turns: Floats) -> Floats:
    """The angles between neighbouring matrices (frames, ..., 3, 3)."""
    traces = np.einsum("...ij,...ij->...", turns[1:], turns[:-1])
    return np.asarray(np.degrees(np.arccos(np.clip((traces - 1) / 2, -1, 1))))
