"""The last guard against a snap: no joint that IK has moved turns much faster than it did before."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from retarget.plan import Plan
from retarget.spans import Spans
from rig.arrays import Floats, Ints
from rig.rotations import degrees_between, slerp, to_matrix, to_quaternion
from rig.skeleton import Pose

_EXTRA_DEGREES = 14.0  # in a frame
_SLACK_DEGREES = 0.5
_OVERSHOOT_DEGREES = 2.0  # which settles in far fewer rounds
_ROUNDS = 80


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

    def of_only(self, *roles: str) -> Self:
        bones = [self.plan.target.roles.get(role) for role in roles]
        return replace(self, limits={bone: limit for bone, limit in self.limits.items() if bone in bones})

    def enforce(self, pose: Pose) -> None:
        """Change the pose: a turn that is too quick is spread over the frames around it."""
        for bone, limit in self.limits.items():
            joint = _joint(self.plan, pose, bone)
            quick = np.flatnonzero(degrees_a_frame(joint) > limit + _SLACK_DEGREES)
            if not len(quick):
                continue
            keys = to_quaternion(joint)
            frames = self._spread(keys, limit, quick)
            axes = pose.axes[frames, bone]
            self.plan.hierarchy.turn(pose, bone, frames, axes @ joint[frames].mT @ to_matrix(keys[frames]) @ axes.mT)

    def _spread(self, keys: Floats, limit: Floats, quick: Ints) -> Ints:
        """Change the keys, by drawing both ends of each quick step together. Returns the frames that changed."""
        is_free = np.ones(len(keys))
        is_free[self.spans.firsts[self.spans.loops]] = is_free[self.spans.lasts[self.spans.loops]] = 0
        changed = np.zeros(len(keys), dtype=bool)
        changed[quick] = True
        for _ in range(_ROUNDS):
            watched = np.flatnonzero(changed[:-1] | changed[1:])
            steps = degrees_between(keys[watched], keys[watched + 1])
            too_quick = steps > limit[watched] + _SLACK_DEGREES
            if not too_quick.any():
                break
            quick = watched[too_quick]
            changed[quick] = changed[quick + 1] = True
            share = (1 - (limit[quick] - _OVERSHOOT_DEGREES) / steps[too_quick]) / 2
            keys[quick] = slerp(keys[quick], keys[quick + 1], share * is_free[quick])
            keys[quick + 1] = slerp(keys[quick + 1], keys[quick], share / (1 - share) * is_free[quick + 1])
        return np.flatnonzero(changed)


def _joint(plan: Plan, pose: Pose, bone: int) -> Floats:
    return np.asarray(pose.axes[:, plan.hierarchy.carriers.get(bone, bone)].mT @ pose.axes[:, bone])


def degrees_a_frame(turns: Floats) -> Floats:
    """The angles between neighbouring matrices (frames, ..., 3, 3)."""
    traces = np.einsum("...ij,...ij->...", turns[1:], turns[:-1])
    return np.asarray(np.degrees(np.arccos(np.clip((traces - 1) / 2, -1, 1))))
