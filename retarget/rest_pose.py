"""Make a body ready for retargeting. A clip file that has no standing rest gets one."""

import itertools
from dataclasses import replace

import numpy as np

from retarget.hierarchy import Hierarchy
from retarget.rigs import RetargetRig
from rig import Body, Clip, Pose, Skeleton
from rig.arrays import FORWARD, RIGHT, UP, Floats, length, reject, unit
from rig.human import HUMAN, SIDES, TRUNK, arm, grip, leg
from rig.humanoid import (
    HUMAN_HAND_LENGTH,
    Hand,
    Humanoid,
    SkinRegions,
    complete_joints,
    game_humanoid,
    measure_hand,
    own_joints,
)
from rig.rotations import about, between, frame, to_matrix

_LOPSIDED = 0.05  # leg lengths between a joint and its twin's mirror image
_SPLAYED = np.sin(np.radians(14))
_CLEARLY_BENT = np.sin(np.radians(12))
_UPRIGHT_SHIN = np.cos(np.radians(35))
_MIRROR = np.array([-1.0, 1.0, 1.0])
_SIGNED_AXES = np.concatenate([np.eye(3), -np.eye(3)])
_SQUARE_FRAMES = np.array([frame(x, y) for x, y in itertools.product(_SIGNED_AXES, repeat=2) if x @ y == 0])


def standing_skeleton(rig: RetargetRig, clip: Clip) -> Skeleton:
    """The rig's skeleton, stood up if it needs it. The clip shows what a flat foot is."""
    if rig.is_skinned or not all(rig.has_limb(leg(side)) for side in SIDES):
        return rig.skeleton
    lopsided = _is_lopsided(rig)
    splay = min(abs(unit(rig.joints[f"{side}_foot"] - rig.joints[f"{side}_thigh"])[0]) for side in SIDES)
    if not lopsided and splay < _SPLAYED:
        return rig.skeleton
    return stood_up(rig, clip, whole=lopsided)


def stood_up(rig: RetargetRig, clip: Clip, whole: bool) -> Skeleton:
    """With straight legs and flat feet. `whole` also squares the trunk to the front, and holds the arms out."""
    turns = _square_trunk(rig) if whole else {}
    motion = rig.poses(clip)
    heights = []
    for side, outward in zip(SIDES, (-RIGHT, RIGHT), strict=True):
        if whole and rig.has_limb(arm(side)):
            chest = turns.get(rig.bearer("spine2"), np.eye(3))
            turns |= _straight_limb(rig, arm(side), chest, outward, FORWARD)
        turns |= _straight_limb(rig, leg(side)[:3], turns.get(rig.bearer("pelvis"), np.eye(3)), -UP, -FORWARD)
        if (flat := _flat_frame(rig, motion, side)) is not None:
            turns |= _flat_foot(rig, motion[flat], side)
            heights.append(rig.path(motion, f"{side}_foot")[flat, 2])
    return _turned(rig, turns, float(np.mean(heights)) if heights else None)


def _is_lopsided(rig: RetargetRig) -> bool:
    joints = rig.joints
    middle = (joints["l_thigh"] + joints["r_thigh"]) / 2
    twins = [pair for pair in zip(arm("l") + leg("l"), arm("r") + leg("r"), strict=True) if set(pair) <= set(joints)]
    gaps = [length((joints[left] - middle) * _MIRROR - (joints[right] - middle)) for left, right in twins]
    return bool(max(gaps) > _LOPSIDED * rig.leg_length)


def _square_trunk(rig: RetargetRig) -> dict[int, Floats]:
    """Riggers lay a trunk's axes along the body's, so each bone goes to the square frame that it is nearest to."""
    joints = rig.joints
    bones = [rig.roles[role] for role in TRUNK if role in rig.roles]
    rising = rig.rest.positions[bones[-1]] - (joints["l_thigh"] + joints["r_thigh"]) / 2
    turn = frame(RIGHT, UP) @ frame(joints["r_thigh"] - joints["l_thigh"], rising).T
    turns = {}
    for bone in bones:
        axes = rig.rest.axes[bone]
        nearest = _SQUARE_FRAMES[np.einsum("nij,ij->n", _SQUARE_FRAMES, turn @ axes).argmax()]
        turn = turns[bone] = nearest @ axes.T
    return turns


def _straight_limb(
    rig: RetargetRig, roles: tuple[str, ...], above: Floats, direction: Floats, folds_toward: Floats
) -> dict[int, Floats]:
    upper, lower = unit(np.diff([rig.joints[role] for role in roles], axis=0))
    fold = reject(lower, upper)
    if length(fold) > _CLEARLY_BENT:
        turn = frame(direction, folds_toward) @ frame(upper, fold).T
    else:
        turn = to_matrix(between(above @ upper, direction)) @ above
    return {rig.roles[roles[0]]: turn, rig.roles[roles[1]]: turn @ to_matrix(between(lower, upper))}


def _flat_frame(rig: RetargetRig, motion: Pose, side: str) -> int | None:
    """A frame on which the foot stands flat: both its ends are low, under an upright shin."""
    _, knee, ankle, ball = leg(side)
    if ankle not in rig.roles:
        return None
    ankles = rig.path(motion, ankle)
    standing = np.flatnonzero(unit(rig.path(motion, knee) - ankles)[:, 2] > _UPRIGHT_SHIN)
    heights = (ankles + (rig.path(motion, ball) if ball in rig.roles else ankles))[standing, 2]
    return int(standing[np.argsort(heights)[len(standing) // 10]]) if len(standing) else None


def _flat_foot(rig: RetargetRig, flat: Pose, side: str) -> dict[int, Floats]:
    """The foot and its toes as they are in that frame, but pointing forward."""
    bones = [rig.roles[role] for role in leg(side)[2:] if role in rig.roles]
    if len(bones) > 1:
        ahead = flat.positions[bones[1]] - flat.positions[bones[0]]
    else:
        ahead = np.cross(UP, flat.positions[rig.roles["r_thigh"]] - flat.positions[rig.roles["l_thigh"]])
    heading = to_matrix(about(UP, np.arctan2(ahead[0], ahead[1])))
    return {bone: heading @ flat.axes[bone] @ rig.rest.axes[bone].T for bone in bones}


def _turned(rig: RetargetRig, turns: dict[int, Floats], ankle_height: float | None) -> Skeleton:
    rest, hierarchy = rig.rest, Hierarchy.of(rig)
    axes, positions = rest.axes.copy(), rest.positions.copy()
    turns = {hierarchy.hub: np.eye(3)} | turns
    for bone, carrier in hierarchy.carriers.items():
        turns.setdefault(bone, turns[carrier])
        positions[bone] = positions[carrier] + turns[carrier] @ (rest.positions[bone] - rest.positions[carrier])
    for bone, turn in turns.items():
        axes[bone] = turn @ axes[bone]
    if ankle_height is not None:
        ankles = rig.path(Pose(axes, positions)[None], "l_foot")
        positions[hierarchy.moving, 2] += ankle_height - ankles[0, 2]
    upright = rig.humanoid.upright
    return Skeleton.from_pose(rig.skeleton.names, rig.skeleton.parents, Pose(upright.T @ axes, positions @ upright))


def model_rig(body: Body, humanoid: Humanoid) -> RetargetRig:
    upright = body if np.array_equal(humanoid.upright, np.eye(3)) else body.moved(humanoid.upright)
    standing = replace(humanoid, upright=np.eye(3))
    skin = SkinRegions.of(upright, standing)
    joints = complete_joints(own_joints(upright.skeleton, standing, skin), upright.skeleton, standing, skin)
    hands = tuple(measure_hand(side, joints, upright.skeleton, standing, skin) for side in SIDES)
    limbs = [limb for side in SIDES for limb in (arm(side), leg(side)) if limb[0] in humanoid.roles]
    ends = {limb[2]: joints[HUMAN.index(limb[2])] for limb in limbs if limb[2] not in humanoid.roles}
    return RetargetRig(body, humanoid, hands, ends)


def game_rig(body: Body | None = None) -> RetargetRig:
    """A body whose first bones are the human's, as a package holds it. By default, `human_skeleton` itself."""
    body = body or Body(HUMAN, ())
    hands = tuple(_game_hand(body.skeleton, side) for side in SIDES)
    return RetargetRig(body, game_humanoid(body.skeleton), hands, stands_on_zero=True)


def _game_hand(skeleton: Skeleton, side: str) -> Hand:
    hand, item = HUMAN.indices([arm(side)[2], grip(side)])
    rest = skeleton.rest
    return Hand(side, rest.positions[hand], rest.axes[hand], rest.positions[item], HUMAN_HAND_LENGTH)
