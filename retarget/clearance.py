"""Keep heads and hands out of the ground. A long arm or a big head goes in where the source's only comes near."""

from collections.abc import Sequence

import numpy as np

from retarget.limb_ik import PosedLimb, TurnLimit
from retarget.plan import RetargetPlan
from retarget.rigs import Extremity, RetargetRig
from retarget.soles import Sole, Tilt, least_clearing
from retarget.spans import Spans
from rig import Pose
from rig.arrays import FORWARD, RIGHT, TINY, UP, Bools, Floats, apply, cross, gathered, length, smoothstep, unit
from rig.human import SIDES, arm
from rig.rotations import about, to_matrix

_TRIES = np.linspace(0, 1, 10)
_TOUCHING = 0.003  # metres
_ROUNDING = 1e-5  # metres; a hand that was just brought to the floor is not under it
_BENDS = {"neck": np.radians(30), "spine1": np.radians(30), "spine": np.radians(30)}  # the most, in this order
_ARM_SWING = np.radians(120)
_TURN_STEP = np.radians(9)  # in a frame
_BEND_STEP = np.radians(5)  # in a frame; the back is bent twice, before the legs are placed and after
_STEEP = (0.15, 0.5)  # the sine of a trunk's angle from plumb. Near plumb, no bend lifts the head.
_HANGS = (0.6, 0.85)  # the cosine of an arm's angle from plumb, at which it begins to bend rather than swing
_MOST_SHORTER = 0.4  # of the way from the shoulder to the wrist
# An arm swings up on the side that it slants to, with this much added away from the body. One that passes under
# its shoulder would change sides too fast, and sinks again when slowed. So each further try leans further out.
_OUTWARD = (0.35, 1.0, 2.0, 2.0, 2.0)
_RISE_SPEED = 3.0  # limb lengths a second
_IN_A_HOLE = 0.25  # leg lengths that both ankles are under the ground
_GIVES_WAY = 8.0  # times as fast as a body sinks, so the floor is gone before that is far in


def floor_under(rig: RetargetRig, pose: Pose) -> Floats:
    """The ground (frames,). It falls away under a body that swims, or that climbs out of a hole."""
    lowest = pose.positions[:, [rig.bearer("pelvis"), rig.bearer("spine2")], 2].max(axis=1)
    if rig.has_legs:
        ankles = np.maximum(*(rig.path(pose, f"{side}_foot")[:, 2] for side in SIDES))
        lowest = np.minimum(lowest, ankles + _IN_A_HOLE * rig.leg_length)
    return np.asarray(rig.ground + _GIVES_WAY * np.minimum(lowest - rig.ground, 0))


def raise_head(plan: RetargetPlan, pose: Pose, spans: Spans, floor: Floats) -> Floats:
    """Change the pose: bend the neck, then the back. Returns how far (frames,) the whole body must still rise."""
    rig, lift = plan.target, np.zeros(len(floor))
    head = rig.extremities.get("head")
    if head is None or not (sunk := _depths(head, pose, floor) > 0).any():
        return lift
    with spans.changing(pose, sunk) as (frames, some, part):
        lift[frames] = _raise_head(plan, part, some, floor[frames])
    return lift


def _raise_head(plan: RetargetPlan, pose: Pose, spans: Spans, floor: Floats) -> Floats:
    rig = plan.target
    head = rig.extremities["head"]
    points, depths = head.points.outline, _depths(head, pose, floor)
    for role, most in _BENDS.items():
        if role in rig.roles and rig.roles[role] != plan.hierarchy.hub and depths.any():
            way = unit(rig.follow(pose, rig.bearer("head"), points.points.mean(axis=0)) - rig.path(pose, role))
            limits = np.minimum(most * smoothstep(*_STEEP, length(way[:, :2])), _steady_bends(way, spans))
            limits = -spans.ceiling(-limits, _BEND_STEP)
            angles = _clearing_angles(plan, pose, rig.roles[role], points, depths > 0, way, limits, floor)
            _swing(plan, pose, rig.roles[role], way, np.minimum(spans.ceiling(angles, _BEND_STEP), limits))
            depths = _depths(head, pose, floor)
    return spans.ceiling(depths, spans.per_second(_RISE_SPEED * rig.leg_length))


def _steady_bends(way: Floats, spans: Spans) -> Floats:
    """The most (frames,) that does not snap. In a roll the trunk passes plumb between two frames, and changes sides."""
    changes = length(np.diff(unit(way * (1 - UP)), axis=0))
    changes[spans.firsts[1:] - 1] = 0
    return np.asarray(_BEND_STEP / np.maximum(np.maximum(np.append(changes, 0), np.append(0, changes)), TINY))


def raise_hands(plan: RetargetPlan, pose: Pose, spans: Spans, floor: Floats) -> None:
    """Change the pose. An arm that hangs bends at the elbow, and any other swings up from the shoulder."""
    for side in SIDES:
        if hand := plan.target.extremities.get(arm(side)[2]):
            depths = _depths(hand, pose, floor)
            if depths.any():
                with spans.changing(pose, depths > 0) as (frames, some, part):
                    _raise_hand(plan, part, some, floor[frames], side, depths[frames])


def _raise_hand(plan: RetargetPlan, pose: Pose, spans: Spans, floor: Floats, side: str, depths: Floats) -> None:
    pace = TurnLimit.of(plan, pose, spans, arm(side))
    if plan.target.has_limb(arm(side)):
        _bend_elbow(plan, pose, spans, side, depths)
        depths = _depths(plan.target.extremities[arm(side)[2]], pose, floor)
    _swing_arm(plan, pose, spans, floor, side, depths, pace, _OUTWARD)


def _swing_arm(
    plan: RetargetPlan,
    pose: Pose,
    spans: Spans,
    floor: Floats,
    side: str,
    depths: Floats,
    pace: TurnLimit,
    biases: Sequence[float],
) -> None:
    """Each further try takes only the clips that still need it."""
    rig, (shoulder, _, wrist) = plan.target, arm(side)
    hand, bone = rig.extremities[wrist], rig.roles[shoulder]
    if depths.any():
        outward = apply(rig.turn(pose, rig.bearer("spine2")), RIGHT if side == "r" else -RIGHT)
        way = unit(rig.path(pose, wrist) - rig.path(pose, shoulder)) + biases[0] * outward
        most = np.full(len(floor), _ARM_SWING)
        angles = _clearing_angles(plan, pose, bone, hand.points.outline, depths > 0, way, most, floor)
        _swing(plan, pose, bone, way, spans.ceiling(angles, _TURN_STEP))
    pace.enforce(pose)
    if biases[1:] and (sunk := (depths := _depths(hand, pose, floor)) >= _TOUCHING).any():
        with spans.changing(pose, sunk) as (frames, some, part):
            _swing_arm(plan, part, some, floor[frames], side, depths[frames], pace.on(frames, some), biases[1:])


def _depths(part: Extremity, pose: Pose, floor: Floats) -> Floats:
    """How far (frames,) it is under the floor, beyond touching it."""
    depths = np.zeros(len(floor))
    if len(near := np.flatnonzero(part.nears(pose, floor))):
        depths[near] = np.maximum(floor[near] - part.points.outline.lowest(pose, near) - _TOUCHING, 0)
    return depths * (depths > _ROUNDING)


def _bend_elbow(plan: RetargetPlan, pose: Pose, spans: Spans, side: str, depths: Floats) -> None:
    limb = PosedLimb.of(plan, pose, spans, arm(side), FORWARD)
    reach = limb.end - limb.root
    shares = np.minimum(np.maximum(depths, 0) / np.maximum(-reach[:, 2], TINY), _MOST_SHORTER)
    shares *= smoothstep(*_HANGS, -unit(reach)[:, 2])
    if shares.any():
        own = np.abs(limb.chain.bend)
        more = np.where(shares > 0, limb.chain.bend_to_reach((1 - shares) * length(reach)) - own, 0)
        more = spans.ceiling(np.maximum(more, 0), _TURN_STEP)
        bend = np.minimum(own + more, np.pi)
        goal = limb.root + unit(reach) * limb.chain.reach(bend)[:, None]
        limb.place(pose, limb.root, goal, bend, np.minimum(more / _TURN_STEP, 1))


def _clearing_angles(
    plan: RetargetPlan, pose: Pose, bone: int, points: Sole, sunk: Bools, way: Floats, most: Floats, floor: Floats
) -> Floats:
    """The least swing (frames,) of a bone that brings the points over the floor, up to `most`."""
    frames = np.flatnonzero(sunk)
    tries = np.outer(_TRIES, most[frames])
    tilt = Tilt.toward(plan.hierarchy.carried_by(bone), unit(gathered(way, frames) * (1 - UP)), tries)
    angles = np.zeros(len(floor))
    angles[frames] = least_clearing(points.lowest_tilted(pose, frames, tilt) - floor[frames], tries)
    return angles


def _swing(plan: RetargetPlan, pose: Pose, bone: int, way: Floats, angles: Floats) -> None:
    """Turn a bone so that `way` (frames, 3) rises."""
    frames = np.flatnonzero(angles * length(way[:, :2]) > TINY)
    plan.hierarchy.turn(pose, bone, frames, to_matrix(about(cross(gathered(way, frames), UP), angles[frames])))
