"""Put the ends of a pair of limbs on their goals, with no snap as one straightens."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from retarget.hierarchy import turn_bones
from retarget.plan import RetargetPlan
from retarget.spans import Spans
from rig import Chain, Pose
from rig.arrays import TINY, Floats, Ints, apply, compose, cross, dot, gathered, length, reject, unit
from rig.rotations import to_matrix, to_quaternion

_SOFT_BEND = np.radians(20)  # a limb is never straighter than both this and its source
_EXTRA_BEND = np.radians(8)  # in a frame, beyond the source's change
_ROUNDS = 4
_USUAL_HINGE = 0.05  # its weight against the clip's own, which a limb bent by 13° matches
_UNCHANGED = 1e-6  # limb lengths
_EXTRA_DEGREES = 14.0  # in a frame
_SLACK_DEGREES = 0.5
_OVERSHOOT_DEGREES = 2.0  # which settles in far fewer rounds
_CALM_ROUNDS = 80


@dataclass(frozen=True, eq=False)
class PosedLimb:
    """A target's arm or leg over all frames, as forward kinematics left it."""

    root: Floats  # (frames, 3)
    chain: Chain
    parts: tuple[list[int], list[int], list[int]]  # the bones that go with the upper bone, the lower one and the end

    @classmethod
    def of(cls, plan: RetargetPlan, pose: Pose, spans: Spans, roles: Sequence[str], folds_toward: Floats) -> Self:
        target = plan.target
        root, middle, end = (target.path(pose, role) for role in roles[:3])
        upper, lower = middle - root, end - middle
        # The hinge is fixed in the upper bone. It is the one that the clip uses, so odd rests and backward knees work.
        bone = target.roles[roles[0]]
        usual = unit(cross(target.joints[roles[1]] - target.joints[roles[0]], folds_toward))
        normals = apply(pose.axes[:, bone].mT, cross(unit(upper), unit(lower)))
        hinge = spans.mean(normals * length(normals)[:, None]) + _USUAL_HINGE * usual @ target.rest.axes[bone]
        whole, below, tip = (
            plan.hierarchy.carried_by(target.roles[role]) if role in target.roles else [] for role in roles[:3]
        )
        parts = (sorted({*whole} - {*below}), sorted({*below} - {*tip}), tip)
        return cls(root, Chain(upper, lower, unit(apply(pose.axes[:, bone], hinge))), parts)

    @property
    def end(self) -> Floats:
        return self.root + self.chain.upper + self.chain.lower

    def is_moved(self, goal: Floats, spans: Spans) -> Floats:
        """1 on the frames of clips in which the goal is ever off the limb's end, else 0."""
        slack = _UNCHANGED * length(self.chain.upper)
        return np.asarray(spans.highest(length(goal - self.end) - slack) > 0, dtype=float)

    def place(self, pose: Pose, root: Floats, goal: Floats, bend: Floats, engaged: Floats) -> None:
        """Change the pose, in which the limb now starts at `root`. Its end keeps its orientation.

        A joint that the source bends the wrong way is bent the right way as far as `engaged` says.
        """
        chain = self.chain
        bend = bend + (1 - engaged) * (chain.bend - np.abs(chain.bend))
        upper, lower, _ = chain.solve(goal - root, bend)
        middle = root + apply(upper, chain.upper)
        turn_bones(pose, self.parts[0], None, upper, root, root)
        turn_bones(pose, self.parts[1], None, lower, root + chain.upper, middle)
        moved = middle + apply(lower, chain.lower) - (root + chain.upper + chain.lower)
        for bone in self.parts[2]:
            pose.positions[:, bone] += moved


def bring_in_reach(
    limbs: Sequence[PosedLimb], goals: Sequence[Floats], spans: Spans, furthest: float
) -> tuple[Floats, list[Floats]]:
    """The least shift (frames, 3) of both limbs' roots that lets them reach, and each limb's bend after it.

    A nearly straight limb bends by many degrees for each millimetre. So wherever a bend would change much
    faster than the source's, the frames around it are made to bend too, and the roots come nearer for that.
    """
    wanted = [goal - limb.root for limb, goal in zip(limbs, goals, strict=True)]
    own = [np.abs(limb.chain.bend) for limb in limbs]
    slopes = [np.abs(np.diff(bend, prepend=0)) + _EXTRA_BEND for bend in own]
    bends = least = [np.minimum(bend, _SOFT_BEND) for bend in own]
    for _ in range(_ROUNDS):
        shift = _nearest_in_both(wanted, [limb.chain.reach(bend) for limb, bend in zip(limbs, bends, strict=True)])
        shift *= np.minimum(1, furthest / np.maximum(length(shift), TINY))[:, None]
        needed = (limb.chain.bend_to_reach(length(goal - shift)) for limb, goal in zip(limbs, wanted, strict=True))
        bends = [
            spans.ceiling(np.maximum(bend, floor), slope)
            for bend, floor, slope in zip(needed, least, slopes, strict=True)
        ]
    return shift, bends


def _nearest_in_both(centres: Sequence[Floats], radii: Sequence[Floats]) -> Floats:
    """The point nearest to the origin that lies in two balls, or between them when they don't meet."""
    (a, b), (ra, rb) = centres, radii
    on_a, on_b = (unit(c) * np.maximum(length(c) - r, 0)[:, None] for c, r in ((a, ra), (b, rb)))
    gap = np.maximum(length(b - a), TINY)
    axis = (b - a) / gap[:, None]
    along = (gap**2 + ra**2 - rb**2) / (2 * gap)
    centre = a + along[:, None] * axis
    on_rim = centre - unit(reject(centre, axis)) * np.sqrt(np.maximum(ra**2 - along**2, 0))[:, None]
    a_serves = dot(on_a - b, on_a - b) <= rb**2 * (1 + 1e-9)
    b_serves = dot(on_b - a, on_b - a) <= ra**2 * (1 + 1e-9)
    return np.where(a_serves[:, None], on_a, np.where(b_serves[:, None], on_b, on_rim))


@dataclass(frozen=True, eq=False)
class TurnLimit:
    """How far some joints may turn from each frame to the next."""

    plan: RetargetPlan
    spans: Spans
    limits: dict[int, Floats]  # by bone: degrees (frames - 1,)

    @classmethod
    def of(cls, plan: RetargetPlan, pose: Pose, spans: Spans, roles: Sequence[str]) -> Self:
        """From the pose before IK."""
        bones = [plan.target.roles[role] for role in roles if role in plan.target.roles]
        limits = {bone: degrees_a_frame(_joint(plan, pose, bone)) + _EXTRA_DEGREES for bone in bones}
        for limit in limits.values():
            limit[spans.firsts[1:] - 1] = np.inf
        return cls(plan, spans, limits)

    def of_only(self, *roles: str) -> Self:
        bones = [self.plan.target.roles.get(role) for role in roles]
        return replace(self, limits={bone: limit for bone, limit in self.limits.items() if bone in bones})

    def on(self, frames: Ints, spans: Spans) -> Self:
        """For some whole clips."""
        return replace(self, spans=spans, limits={bone: limit[frames[:-1]] for bone, limit in self.limits.items()})

    def enforce(self, pose: Pose) -> None:
        """Change the pose: a turn that is too quick is spread over the frames around it."""
        tracks = []
        for bone, limit in self.limits.items():
            joint = _joint(self.plan, pose, bone)
            if (quick := np.append(degrees_a_frame(joint) > limit + _SLACK_DEGREES, False)).any():
                frames, spans = self.spans.around(quick)
                is_free = np.ones(len(frames))
                is_free[spans.firsts[spans.loops]] = is_free[spans.lasts[spans.loops]] = 0
                keys = to_quaternion(gathered(joint, frames))
                tracks.append((keys, np.append(limit, np.inf)[frames], is_free, frames, np.full(len(frames), bone)))
        if not tracks:
            return
        # No joint's keys depend on another's, so they are laid end to end and all done at once.
        keys, limit, is_free, frames, bones = map(np.concatenate, zip(*tracks, strict=True))
        changed = _spread(keys := np.ascontiguousarray(keys), limit, is_free)
        turns, frames, bones = to_matrix(keys[changed]), frames[changed], bones[changed]
        for bone in self.limits:
            if (own := bones == bone).any():
                above = pose.axes[frames[own], self.plan.hierarchy.carriers.get(bone, bone)]
                self.plan.hierarchy.turn(pose, bone, frames[own], above @ turns[own] @ pose.axes[frames[own], bone].mT)


def _spread(keys: Floats, limit: Floats, is_free: Floats) -> Ints:
    """Change the keys, by drawing both ends of each quick step together. Returns the frames that changed."""
    least = np.cos(np.radians(np.minimum(limit + _SLACK_DEGREES, 180)) / 2) - 2 * np.isinf(limit)
    wanted = np.radians(limit - _OVERSHOOT_DEGREES) / 2
    changed, watched = np.zeros(len(keys), dtype=bool), np.arange(len(keys) - 1)

    def arcs(a: Floats, b: Floats) -> tuple[Floats, Floats]:
        cosines = np.vecdot(a, b)
        return np.arccos(np.minimum(np.abs(cosines), 1 - TINY)), np.copysign(1, cosines)

    def draw(frames: Ints, toward: Ints, shares: Floats) -> None:
        a, b = keys.take(frames, axis=0), keys.take(toward, axis=0)
        arc, sign = arcs(a, b)
        part, sine = shares * is_free[frames] * arc, np.sin(arc)
        keys[frames] = (np.sin(arc - part) / sine)[:, None] * a + (sign * np.sin(part) / sine)[:, None] * b

    for _ in range(_CALM_ROUNDS):
        cosines = np.abs(np.vecdot(keys.take(watched, axis=0), keys.take(watched + 1, axis=0)))
        too_quick = cosines < least[watched]
        quick = watched[too_quick]
        if not len(quick):
            break
        share, after = (1 - wanted[quick] / np.arccos(cosines[too_quick])) / 2, quick + 1
        draw(quick, after, share)
        draw(after, quick, share / (1 - share))
        changed[quick] = changed[after] = True
        near = np.zeros(len(keys) + 1, dtype=bool)
        near[quick - 1] = near[quick] = near[after] = True
        watched = near[:-2].nonzero()[0]
    return np.flatnonzero(changed)


def _joint(plan: RetargetPlan, pose: Pose, bone: int) -> Floats:
    return compose(pose.axes[:, plan.hierarchy.carriers.get(bone, bone)].mT, pose.axes[:, bone])


def degrees_a_frame(turns: Floats) -> Floats:
    """The angles between neighbouring matrices (frames, ..., 3, 3)."""
    traces = np.einsum("...ij,...ij->...", turns[1:], turns[:-1])
    return np.asarray(np.degrees(np.arccos(np.clip((traces - 1) / 2, -1, 1))))
