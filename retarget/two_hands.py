"""Keep both hands on a two-handed weapon. Copied turns part them on shoulders of another width."""

import numpy as np

from retarget.limb_ik import PosedLimb, TurnLimit, bring_in_reach
from retarget.plan import RetargetPlan
from retarget.rigs import RetargetRig
from retarget.spans import Spans
from rig import Pose
from rig.arrays import FORWARD, Floats, apply, dot, length, reject, smoothstep
from rig.human import HUMAN, SIDES, arm, grip
from rig.humanoid import Hand
from rig.rotations import to_matrix

# In arm lengths, each from "no" to "yes".
_OFF_THE_SHAFT = (0.22, 0.14)
_ALONG_THE_SHAFT = (1.6, 1.3)
_CLASPED = (0.4, 0.28)
_IN_LINE = (0.6, 0.8)  # the cosine between the two fists' handles
_SETTLES_IN = 0.15  # seconds; hands that only pass each other hold nothing
_FADES_IN = 0.35  # seconds
_FURTHEST_SHIFT = 0.5  # arm lengths


def keep_holds(plan: RetargetPlan, source: Pose, pose: Pose, spans: Spans) -> None:
    """Change the pose. Each hand moves half the way, so that the weapon stays where it was."""
    theirs, ours = plan.source, plan.target
    if not all(can_hold(rig) for rig in (theirs, ours)):
        return
    holding = 1 - spans.ceiling(1 - hold_strength(theirs, source), spans.per_second(1 / _SETTLES_IN))
    holding = smoothstep(0, 1, spans.ceiling(smoothstep(0.5, 0.9, holding), spans.per_second(1 / _FADES_IN)))
    if not holding.any():
        return
    with spans.changing(pose, holding > 0) as (frames, some, part):
        _hold(plan, source.on(frames), part, some, holding[frames])


def _hold(plan: RetargetPlan, source: Pose, pose: Pose, spans: Spans, holding: Floats) -> None:
    theirs, ours = plan.source, plan.target
    (their_left, their_right), (our_left, our_right) = grips(theirs, source), grips(ours, pose)
    wanted = (their_left - their_right) * ours.arm_length / theirs.arm_length
    half = holding[:, None] * (wanted - (our_left - our_right)) / 2
    limbs = [PosedLimb.of(plan, pose, spans, arm(side), FORWARD) for side in SIDES]
    goals = [limbs[0].end + half, limbs[1].end - half]
    shift, bends = bring_in_reach(limbs, goals, spans, _FURTHEST_SHIFT * ours.arm_length)
    pace = TurnLimit.of(plan, pose, spans, arm("l") + arm("r"))
    for limb, goal, bend in zip(limbs, goals, bends, strict=True):
        limb.place(pose, limb.root, goal - shift, bend, holding * limb.is_moved(goal, spans))
    pace.enforce(pose)


def can_hold(rig: RetargetRig) -> bool:
    return all(rig.has_limb(arm(side)) and rig.hand(side) and arm(side)[2] in rig.roles for side in SIDES)


def grips(rig: RetargetRig, pose: Pose) -> list[Floats]:
    """The path (frames, 3) of the middle of each fist: left, right."""
    return [rig.follow(pose, rig.bearer(grip(hand.side)), hand.grip) for hand in rig.hands]


def hold_strength(rig: RetargetRig, pose: Pose) -> Floats:
    """From 0 to 1 on each frame: both fists are around one shaft, or clasped."""
    left, right = grips(rig, pose)
    apart = (left - right) / rig.arm_length
    left_handle, right_handle = (
        apply(rig.turn(pose, rig.bearer(grip(hand.side))), _handle(hand)) for hand in rig.hands
    )
    on_shaft = (
        smoothstep(*_OFF_THE_SHAFT, length(reject(apart, right_handle)))
        * smoothstep(*_ALONG_THE_SHAFT, length(apart))
        * smoothstep(*_IN_LINE, np.abs(dot(left_handle, right_handle)))
    )
    return np.maximum(on_shaft, smoothstep(*_CLASPED, length(apart)))


def _handle(hand: Hand) -> Floats:
    """The line of a shaft through the fist. The left grip bone is made for shields, so the right's is mirrored."""
    along = to_matrix(HUMAN.rotations[HUMAN.index(grip("r"))])[:, 2]
    return hand.axes @ (along * [1, 1, 1 if hand.side == "r" else -1])
