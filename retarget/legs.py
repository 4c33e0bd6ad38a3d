"""Place the hips and the feet: on the source's paths, scaled, and out of the ground."""

from collections.abc import Sequence

import numpy as np

from retarget.clearance import floor_under, raise_head
from retarget.feet import dodge_ground, level_foot, needed_lift
from retarget.limb_ik import PosedLimb, TurnLimit, bring_in_reach
from retarget.plan import RetargetPlan
from retarget.rigs import RetargetRig
from retarget.spans import Spans
from rig import Pose
from rig.arrays import FORWARD, UP, Floats, along, dot, gathered, length, smoothstep, unit
from rig.human import SIDES, leg
from rig.rotations import between, to_matrix

_FURTHEST_HIP_SHIFT = 0.3  # leg lengths
_FOLDED = 0.4  # leg lengths from a hip to its ankle
_BACK_DEPTH = 0.03  # leg lengths; flesh gives
_DODGES = 3  # each turns a foot about one axis
_LIFTS = 4  # lifting an ankle tips the calf, whose skin may then sink
_NEGLIGIBLE_LIFT = 0.001  # metres


def place_hips_and_feet(plan: RetargetPlan, source: Pose, pose: Pose, spans: Spans) -> None:
    """Change the pose.

    Each ankle's goal is the source's path, scaled, plus one offset for the whole clip. So a planted foot is as
    still as the source's, at any leg length. The hips give way where a leg would fall short.
    """
    theirs, ours = plan.source, plan.target
    walks = theirs.has_legs and ours.has_legs
    lowest = [sole.outline.lowest(source) for sole in theirs.soles]
    ground = theirs.ground_under(spans.lowest(np.minimum(*lowest))) if lowest else theirs.sole_level
    start, end = _anchor(theirs, walks), _anchor(ours, walks)
    offset = end + ours.ground * UP - plan.scale * (start + along(np.atleast_1d(ground), UP))
    _shift(plan, pose, plan.scale * _hips(theirs, source, walks) + offset - _hips(ours, pose, walks))
    is_jointed = walks and all(ours.has_limb(leg(side)) for side in SIDES)
    if ours.lies_on_tail and theirs.has_legs:
        _level_hips(plan, pose)
        return
    if is_jointed:
        _lie_on_ground(plan, source, pose, spans, ground)
    if (lift := raise_head(plan, pose, spans, floor_under(ours, pose))).any():
        _shift(plan, pose, along(lift, UP))
    if not walks:
        return

    floors = [ours.ground + np.minimum(plan.scale * (low - ground), 0) for low in lowest]
    if not is_jointed:
        depths = (floor - sole.outline.lowest(pose) for floor, sole in zip(floors, ours.soles, strict=True))
        _shift(plan, pose, along(np.maximum(np.maximum(*depths), 0), UP))
        return
    uneven = np.diff(ours.ankle_heights - plan.scale * theirs.ankle_heights) / 2
    apart = _extra_stance(plan, source, pose, spans) + uneven * UP
    goals = [
        plan.scale * theirs.path(source, f"{side}_foot") + offset + sign * apart
        for side, sign in zip(SIDES, (-1, 1), strict=True)
    ]
    _shift(plan, pose, _room_to_fold(ours, pose, spans, goals))
    pace = TurnLimit.of(plan, pose, spans, leg("l") + leg("r"))
    reach_goals(plan, pose, spans, goals)
    for side, floor in zip(SIDES, floors, strict=True):
        level_foot(plan, pose, spans, side, floor)
    pace.enforce(pose)
    _dodge(plan, pose, spans, floors, pace.of_only("l_foot", "r_foot"))
    _lift(plan, pose, spans, floors, goals, pace, _LIFTS)


def _dodge(plan: RetargetPlan, pose: Pose, spans: Spans, floors: Sequence[Floats], pace: TurnLimit) -> None:
    for _ in range(_DODGES):
        if not sum(dodge_ground(plan, pose, spans, side, floor) for side, floor in zip(SIDES, floors, strict=True)):
            break
        pace.enforce(pose)


def _lift(
    plan: RetargetPlan,
    pose: Pose,
    spans: Spans,
    floors: Sequence[Floats],
    goals: Sequence[Floats],
    pace: TurnLimit,
    tries: int,
) -> None:
    """Each further try takes only the clips that still need it."""
    lifts = [needed_lift(plan.target, pose, spans, side, floor) for side, floor in zip(SIDES, floors, strict=True)]
    if not (sunk := np.maximum(*lifts) >= _NEGLIGIBLE_LIFT).any():
        return
    with spans.changing(pose, sunk) as (frames, spans, pose):
        goals = [gathered(goal + along(lift, UP), frames) for goal, lift in zip(goals, lifts, strict=True)]
        reach_goals(plan, pose, spans, goals)
        pace = pace.on(frames, spans)
        pace.enforce(pose)
        if tries > 1:
            _lift(plan, pose, spans, [floor[frames] for floor in floors], goals, pace, tries - 1)


def _anchor(rig: RetargetRig, has_legs: bool) -> Floats:
    """The point that matches on both rigs: under the hips at rest, at the ankles' height over the ground."""
    x, y, z = _hips(rig, rig.rest[None], has_legs)[0]
    return np.array([x, y, rig.ankle_heights.mean() if has_legs else z - rig.sole_level])


def _hips(rig: RetargetRig, pose: Pose, has_legs: bool) -> Floats:
    """In the model's space, so it holds the motion of the pelvis, of a root and of the armature alike."""
    if has_legs:
        return (rig.path(pose, "l_thigh") + rig.path(pose, "r_thigh")) / 2
    return pose.positions[:, rig.bearer("pelvis")].copy("K")


def _level_hips(plan: RetargetPlan, pose: Pose) -> None:
    """Hips that lie on the ground only turn and slide on it. The back takes over their lean."""
    rest, frames, spine = plan.target.rest, np.arange(len(pose.axes)), plan.target.roles["spine"]
    turns = plan.target.turn(pose, 0)
    undone = to_matrix(between(turns[..., 2], UP))
    plan.hierarchy.turn(pose, 0, frames, undone)
    plan.hierarchy.turn(pose, spine, frames, undone.mT)
    _shift(plan, pose, along(rest.positions[0, 2] - pose.positions[:, 0, 2], UP))


def _shift(plan: RetargetPlan, pose: Pose, offsets: Floats) -> None:
    for bone in plan.hierarchy.moving:
        pose.positions[:, bone] += offsets
    for bone in plan.hierarchy.trailing:
        pose.positions[:, bone, :2] += offsets[:, :2]


def _lie_on_ground(plan: RetargetPlan, source: Pose, pose: Pose, spans: Spans, ground: Floats | float) -> None:
    """A stout body that lies down as low as a slim one would be half buried."""
    theirs, ours = plan.source, plan.target
    if ours.back is None:
        return
    depths = ours.ground - ours.back.lowest(pose) - _BACK_DEPTH * ours.leg_length
    if depths.max() > 0 and theirs.back is not None:
        depths -= plan.scale * np.maximum(ground - theirs.back.lowest(source), 0)
    _shift(plan, pose, along(spans.ceiling(np.maximum(depths, 0), spans.per_second(3 * ours.leg_length)), UP))


def _extra_stance(plan: RetargetPlan, source: Pose, pose: Pose, spans: Spans) -> Floats:
    """How much further out than the scaled source's each foot stands, for hips of another width.

    It can't turn with the body, or planted feet would slide. So it shrinks to nothing in a clip that turns around.
    """
    theirs = plan.source.path(source, "r_thigh") - plan.source.path(source, "l_thigh")
    ours = plan.target.path(pose, "r_thigh") - plan.target.path(pose, "l_thigh")
    across = unit(ours) * (1 - UP)
    usual = spans.mean(across)
    kept = smoothstep(-0.5, 0.3, spans.lowest(dot(across, unit(usual))))
    return np.asarray(spans.mean((ours - plan.scale * theirs) * (1 - UP)) / 2 * kept[:, None])


def reach_goals(plan: RetargetPlan, pose: Pose, spans: Spans, goals: Sequence[Floats]) -> None:
    """Change the pose, so that the left and the right ankle are on these paths (frames, 3)."""
    limbs = [PosedLimb.of(plan, pose, spans, leg(side), -FORWARD) for side in SIDES]
    shift, bends = bring_in_reach(limbs, goals, spans, _FURTHEST_HIP_SHIFT * plan.target.leg_length)
    _shift(plan, pose, shift)
    for limb, goal, bend in zip(limbs, goals, bends, strict=True):
        limb.place(pose, limb.root + shift, goal, bend, limb.is_moved(goal, spans))


def _room_to_fold(rig: RetargetRig, pose: Pose, spans: Spans, goals: Sequence[Floats]) -> Floats:
    """A shift (frames, 3) that keeps the hips off the ankles.

    A stout body that rolls carries its hips high, and a leg whips round when its ankle passes close by its hip.
    """
    shift = np.zeros_like(goals[0])
    for side, goal in zip(SIDES, goals, strict=True):
        hip = rig.path(pose, f"{side}_thigh")
        own = rig.path(pose, f"{side}_foot") - hip
        short = np.minimum(0.9 * length(own), _FOLDED * rig.leg_length) - dot(goal - hip - shift, unit(own))
        shift -= unit(own) * spans.ceiling(np.maximum(short, 0), spans.per_second(2 * rig.leg_length))[:, None]
    return unit(shift) * np.minimum(length(shift), _FURTHEST_HIP_SHIFT * rig.leg_length)[:, None]
